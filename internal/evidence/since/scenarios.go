package since

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/trace"
)

// A script is one side's version of a scenario.
type script struct {
	name, file string
	statements []scenario.Statement
	archive    map[string]string
	shared     func(name string) string
}

func readScript(file *source.File, shared func(name string) string) *script {
	s := &script{name: scenario.Name(file.Name), file: file.Name, shared: shared}
	s.statements, s.archive = scenario.Statements(file)
	return s
}

// text returns a file that a line names.
func (s *script) text(name string) string {
	if text, ok := s.archive[path.Clean(name)]; ok {
		return text
	}
	return s.shared(name)
}

func (s *script) lines(words ...string) []scenario.Statement {
	return lists.Filter(s.statements, func(line scenario.Statement) bool { return slices.Contains(words, line.Word) })
}

// compareTests compares the scenarios and suites that both sides have, and names the others.
func (c *comparison) compareTests(s *suite.Suite, ran *suite.Report) error {
	results := map[*suite.Unit]*suite.Result{}
	for _, r := range ran.Results {
		results[r.Unit] = r
	}
	gone, added := maps.Clone(c.tests), []string(nil)
	var pairs [][2]*script
	var unpinned []string
	for _, u := range s.Units {
		if u.Kind != suite.Scenario && u.Kind != suite.Document {
			continue
		}
		oldName := c.OldName(u.File)
		data, existed := c.tests[oldName]
		if delete(gone, oldName); !existed {
			added = append(added, u.Name)
			continue
		}
		file, err := source.Read(c.project.Tree, u.File)
		if err != nil {
			return err
		}
		if u.Kind == suite.Document {
			if edits := changes.Edits("", decode(oldName, data).Text, file.Text); len(edits) > 0 {
				c.list.Add(changes.Change{Kind: changes.Scenario, Summary: "the suite changed", Places: []source.Pos{{File: u.File}}, Diff: edits})
			}
			continue
		}
		before := readScript(decode(oldName, data), func(name string) string {
			return decode(name, c.shared[path.Join(c.root, project.SharedDir, name)]).Text
		})
		after := readScript(file, func(name string) string {
			data, _ := c.project.Tree.ReadFile(path.Join(project.SharedDir, name)) // the scenario's own error says if it is missing
			return decode(name, data).Text
		})
		pairs = append(pairs, [2]*script{before, after})
		if !c.compareRuns(before, after, results[u]) {
			unpinned = append(unpinned, u.Name)
			c.list.AddScript(u.Name, changes.Edits("", before.responses(), after.responses()))
		}
	}
	// By now every rename is known, which a changed check may only follow.
	for _, pair := range pairs {
		c.compareChecks(pair[0], pair[1])
	}
	c.addOrRemoveTests(lists.Map(slices.Sorted(maps.Keys(gone)), scenario.Name), changes.Remove, "removed")
	c.addOrRemoveTests(added, changes.Add, "added")
	if unfinished := c.list.Unfinished(); len(unfinished) > 0 {
		c.unseen = append(c.unseen, "the end of "+changes.Some(unfinished, 4)+`, where the script no longer fits; "rehearse test --repair" mends that`)
	}
	if len(unpinned) > 0 {
		c.unseen = append(c.unseen, "the runs of "+changes.Some(unpinned, 4)+", for want of a golden at "+c.Ref)
	}
	return nil
}

func (c *comparison) addOrRemoveTests(names []string, op changes.Op, verb string) {
	change := changes.Change{Kind: changes.Scenario, Summary: fmt.Sprintf("%d scenarios are %s", len(names), verb)}
	switch len(names) {
	case 0:
		return
	case 1:
		change.Summary = fmt.Sprintf("the scenario %s is %s", names[0], verb)
	default:
		for some := range slices.Chunk(names, 4) {
			change.Diff = append(change.Diff, changes.Edit{Spans: []changes.Span{{Op: op, Text: strings.Join(some, ", ")}}})
		}
	}
	change.Scenarios = names
	c.list.Add(change)
}

// compareRuns compares each golden of the script before with the same run now. It reports
// whether there was one, and all could be compared.
func (c *comparison) compareRuns(before, after *script, result *suite.Result) (whole bool) {
	if result == nil || result.Scenario == nil {
		if result != nil && result.Unit.Err() != nil {
			c.unseen = append(c.unseen, "a scenario that does not load: "+result.Unit.Err().Error())
		}
		return false
	}
	runs, now := -1, result.Scenario.Runs
	for _, line := range before.statements {
		switch line.Word {
		case "run":
			runs++
		case "golden":
			golden, err := c.goldenOf(before, line)
			if err != nil {
				c.unseen = append(c.unseen, fmt.Sprintf("the golden of %s at %s: %v", before.name, c.Ref, err))
			}
			if err != nil || runs < 0 || runs >= len(now) {
				return false
			}
			run := now[runs]
			c.list.Compare(changes.Comparison{Scenario: after.name, Document: run.Document, Before: golden, After: run.Trace, Places: run.Places, Misfit: run.Misfit})
			whole = true
		}
	}
	return whole
}

func (c *comparison) goldenOf(s *script, line scenario.Statement) (*trace.Trace, error) {
	if inline := line.Flag("f"); len(inline) > 0 {
		return trace.Parse(s.text(inline[0]))
	}
	name := path.Join(c.golden, strings.TrimSuffix(cmp.Or(append(line.Args, s.name)...), project.GoldenSuffix)+project.GoldenSuffix)
	data, found := c.Goldens[name]
	if !found {
		return nil, fmt.Errorf("%s is missing", name)
	}
	return trace.Parse(string(data))
}

// responseWords are the words of a script that give the workflow its input.
var responseWords = []string{"reply", "answer", "result", "agent"}

// responses returns all the input that a script gives and the turns that take it, less the -when conditions, which are checks.
func (s *script) responses() string {
	var text strings.Builder
	for _, line := range s.lines(append([]string{"turns"}, responseWords...)...) {
		text.WriteString(line.Word)
		for args := line.Args; len(args) > 0; args = args[1:] {
			switch {
			case args[0] == "-when" && len(args) > 1:
				args = args[1:]
			case args[0] == "-f" && len(args) > 1:
				args = args[1:]
				text.WriteString(" " + s.text(args[0]))
			default:
				text.WriteString(" " + args[0])
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

// A check is what one line of a script demands.
type check struct {
	pos source.Pos
	// name is the same for two versions of one check.
	name, text string
}

// checks returns all of a script but its responses. What a golden or turns holds is
// compared elsewhere, so here only the loss of such a check shows.
func (s *script) checks() (all []check) {
	for _, line := range s.statements {
		this := check{line.Pos, strings.Join(append([]string{line.Word}, line.Flag("as")...), " "), line.Text}
		switch {
		case slices.Contains(responseWords, line.Word):
			for _, text := range line.Flag("when") {
				if when := "-when " + text; !slices.ContainsFunc(all, func(c check) bool { return c.text == when }) {
					all = append(all, check{line.Pos, "-when", when})
				}
			}
			continue
		case line.Word == "golden", line.Word == "turns":
			this.text, _, _ = strings.Cut(line.Text, line.Word) // its conditions
			this.text += line.Word
		case line.Word == "cmp", line.Word == "cmpenv":
			this.text += "\n" + strings.Join(lists.Map(line.Args, func(name string) string { return s.archive[name] }), "")
		default:
			this.text += strings.Join(lists.Map(line.Flag("props"), func(name string) string { return "\n" + s.text(name) }), "")
		}
		if line.Word != "turns" || len(all) == 0 || all[len(all)-1].text != this.text { // turns in a row are one check
			all = append(all, this)
		}
	}
	return all
}

func (c *comparison) compareChecks(before, after *script) {
	add := func(summary string, at source.Pos, edits ...changes.Edit) {
		c.list.Add(changes.Change{Kind: changes.Scenario, Summary: summary, Places: []source.Pos{at}, Scenarios: []string{after.name}, Diff: edits})
	}
	if before.name != after.name {
		add("the scenario "+before.name+" is renamed "+after.name, source.Pos{File: after.file})
	}
	now := after.checks()
	take := func(same func(check) bool) (taken check, found bool) {
		i := slices.IndexFunc(now, same)
		if i >= 0 {
			taken = now[i]
			now = slices.Delete(now, i, i+1)
		}
		return taken, i >= 0
	}
	missing := lists.Filter(before.checks(), func(old check) bool {
		_, kept := take(func(c check) bool { return c.text == old.text })
		return !kept
	})
	for _, old := range missing {
		if this, found := take(func(c check) bool { return c.name == old.name }); found {
			add("a scenario's "+old.name+" changed", this.pos, changes.Edits("", old.text, this.text)...)
		} else {
			add("a scenario's "+old.name+" is removed", source.Pos{File: after.file}, changes.Replacement("", old.text, ""))
		}
	}
	for _, this := range now {
		add("a scenario's "+this.name+" is added", this.pos, changes.Replacement("", "", this.text))
	}
}
