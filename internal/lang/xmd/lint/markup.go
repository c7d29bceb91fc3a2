package lint

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

func tagsAsText(p *pass) {
	known, reported := map[string]bool{}, map[string]bool{}
	isKnown := func(name string) bool {
		if _, asked := known[name]; !asked {
			known[name] = p.workflow.Resolution(name).Kind != eval.Missing
		}
		return known[name]
	}
	attributed := regexp.MustCompile(`^\s+[\w-]+=`)
	for _, t := range p.texts {
		for _, prose := range t.node.Prose {
			// List<String> and "press <Enter>" are meant as prose.
			if isKnown(prose.Name) || attributed.MatchString(p.syntax.File.Text[prose.End:]) {
				reported[prose.Name] = true
				p.report(t.place, prose.Start, "<%s> is read as text because %s%s; repair it, or put it in backticks", prose.Name, prose.Reason, p.culprit(prose))
			}
		}
	}
	// The scanner does not see these as tags at all. Tags in lower case are usual
	// in prompts, so only XMD's own attributes give one away.
	stray := regexp.MustCompile(`</([A-Z][\w.]*)\s*>|<([a-z]\w*)(?:\s[^<>]*?(?:=\{|\bas=")|\s*/>)`)
	for _, t := range p.texts {
		prose := withoutCode(t.node.Text)
		for _, m := range stray.FindAllStringSubmatchIndex(prose, -1) {
			if m[2] >= 0 {
				if name := prose[m[2]:m[3]]; isKnown(name) && !reported[name] {
					p.report(t.place, t.node.Start+m[0], "</%s> closes nothing and is read as text; repair its opening tag, or remove it", name)
				}
			} else if name := prose[m[4]:m[5]]; isKnown(capitalised(name)) {
				p.report(t.place, t.node.Start+m[0], "<%s> is read as text because it starts in lower case; did you mean <%s>?", name, capitalised(name))
			}
		}
	}
}

// mistypedAssertion matches an assertion's name, in lower case or after a space,
// with one of its own attributes.
var mistypedAssertion = regexp.MustCompile(`<(\s*assert|\s+Assert)(\w*)\s[^<>]*?\b(?:expr|actual|expected)=`)

// MistypedAssertions finds the assertions that the scanner does not see as tags at all.
func MistypedAssertions(doc *syntax.Document) (faults []*source.Error) {
	for node := range syntax.Walk(doc.Nodes) {
		if text, ok := node.(*syntax.Text); ok {
			for _, m := range mistypedAssertion.FindAllStringSubmatchIndex(withoutCode(text.Text), -1) {
				faults = append(faults, source.Errorf(doc.File.Pos(text.Start+m[0]),
					"this assertion does not run: it is read as text because it does not start with exactly <Assert%s", text.Text[m[4]:m[5]]))
			}
		}
	}
	return faults
}

func capitalised(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// culprit names the place to blame, if that is not the tag itself.
func (p *pass) culprit(prose syntax.Prose) string {
	if prose.Culprit == prose.Start {
		return ""
	}
	pos := p.syntax.File.Pos(prose.Culprit)
	return fmt.Sprintf(" (line %d, column %d)", pos.Line, pos.Column)
}

func tagsInComments(p *pass) {
	var search func(nodes []syntax.Node)
	search = func(nodes []syntax.Node) {
		var inside []syntax.Node // since the comment that is open began
		open := false
		for _, node := range nodes {
			text, isText := node.(*syntax.Text)
			if !isText {
				if e, ok := node.(*syntax.Element); ok {
					search(e.Children)
				}
				if open {
					inside = append(inside, node)
				}
				continue
			}
			prose := withoutCode(text.Text)
			opens, closes := strings.LastIndex(prose, "<!--"), strings.LastIndex(prose, "-->")
			if closes >= 0 {
				p.reportCommented(inside)
				inside = nil
			}
			open = opens > closes || open && closes < 0
		}
	}
	search(p.syntax.Nodes)
}

func (p *pass) reportCommented(nodes []syntax.Node) {
	for _, node := range nodes {
		what := "this block"
		if e, ok := node.(*syntax.Element); ok {
			what = "<" + e.Name + ">"
		}
		p.report(place{}, node.Bytes().Start, "%s still runs, since a comment disables nothing; remove it, or wrap it in <If condition={false}>", what)
	}
}

func lineEndings(p *pass) {
	if p.syntax.File.BOM {
		p.report(place{}, 0, "the file starts with a byte order mark, which rehearse skips and xmd may take for text; save it as UTF-8 without one")
	}
	if p.syntax.File.CRLF {
		p.report(place{}, 0, "the file has CRLF line ends, which rehearse reads as LF, while xmd keeps them and never closes a fence; save it with LF")
	}
}
