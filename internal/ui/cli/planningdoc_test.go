package cli

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/project"
)

// TestThePlanningPageIsTrue holds the reviewer's guide to rehearse.yaml and to the files that it quotes.
func TestThePlanningPageIsTrue(t *testing.T) {
	p := testkit.Must(project.Open("../../.."))(t)
	read := func(fromDocs string) string {
		text := testkit.Must(os.ReadFile(filepath.Join(p.Root, "docs", fromDocs)))(t)
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	page := read("planning-workflow.md")
	checkConsole(t, captures("(?s)```console\n(.*?)```", page)[0], p.Root, nil)

	for line := range strings.Lines(page) {
		for _, file := range captures(`\]\(([^):#]+)[)#]`, line) {
			text := read(file)
			// The code in a list item is quoted from the file that the item links to.
			for _, quoted := range captures("`([^`]+)`", line) {
				if strings.HasPrefix(line, "- ") && !strings.Contains(text, quoted) {
					t.Errorf("%s does not hold %q", file, quoted)
				}
			}
		}
	}

	for i, claim := range p.Claims {
		if !slices.ContainsFunc(claim.Controls, editsThePlanningWorkflow) {
			continue
		}
		_, section, _ := strings.Cut(page, fmt.Sprintf("\n## %d. %s\n", i+1, claim.ID))
		section, _, _ = strings.Cut(section, "\n## ")
		controls := regexp.MustCompile("The control `([^`]+)`.* so `([^`]+)` fails").FindAllStringSubmatch(section, -1)
		if len(controls) == 0 {
			t.Errorf("the page shows no control of the claim %s", claim.ID)
		}
		for _, named := range controls {
			c := lists.Find(claim.Controls, func(c project.Control) bool { return c.Name == named[1] })
			if c.Fails.Check != named[2] {
				t.Errorf("the claim %s has no control %s that fails %s", claim.ID, named[1], named[2])
			}
			for _, file := range []string{"/" + c.Fails.Scenario + project.ScenarioSuffix, p.GoldenFile(c.Fails.Scenario)} {
				if !strings.Contains(section, file+")") {
					t.Errorf("the section on %s does not link to %s", claim.ID, file)
				}
			}
		}
	}
}

func editsThePlanningWorkflow(c project.Control) bool {
	return path.Base(path.Dir(c.Edits[0].File)) == "adversarial-planning"
}

// captures returns what a pattern's first group matches, throughout a text.
func captures(pattern, text string) []string {
	return lists.Map(regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1), func(match []string) string { return match[1] })
}
