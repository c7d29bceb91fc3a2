package rehearse_test

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

func TestTheManualsLinksResolve(t *testing.T) {
	repo := os.DirFS(".")
	pages := append(testkit.Must(fs.Glob(repo, "docs/*.md"))(t), "README.md", "CHANGELOG.md")
	for _, page := range pages {
		links, _ := linksAndAnchors(t, page)
		for _, link := range links {
			target := testkit.Must(url.Parse(link))(t)
			if target.IsAbs() {
				continue
			}
			file := page
			if target.Path != "" {
				file = path.Join(path.Dir(page), target.Path)
			}
			if _, err := fs.Stat(repo, file); err != nil {
				t.Errorf("%s links to %s: %v", page, link, err)
			} else if target.Fragment != "" {
				if _, anchors := linksAndAnchors(t, file); !slices.Contains(anchors, target.Fragment) {
					t.Errorf("%s links to %s, but that page has only the headings %v", page, link, anchors)
				}
			}
		}
	}
}

// notInAnchors is what GitHub drops from a heading to make its anchor.
var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// linksAndAnchors returns where a page's links and images lead, and the anchors of its headings.
func linksAndAnchors(t *testing.T, page string) (links, anchors []string) {
	t.Helper()
	source := testkit.Must(os.ReadFile(page))(t)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			title := strings.ToLower(string(node.Lines().Value(source)))
			anchors = append(anchors, strings.ReplaceAll(notInAnchors.ReplaceAllString(title, ""), " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return links, anchors
}
