package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/heal"
	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// withoutCode returns text with spaces in place of its fences and inline code,
// where people quote what they do not mean.
func withoutCode(text string) string {
	masked := []byte(text)
	unclosed := map[string]bool{}
	for at := 0; at < len(text); at++ {
		if text[at] != '`' && !strings.HasPrefix(text[at:], "~~~") {
			continue
		}
		inner := len(text) - len(strings.TrimLeft(text[at:], text[at:at+1]))
		run, size := text[at:inner], -1
		if !unclosed[run] {
			size = strings.Index(text[inner:], run)
		}
		if size < 0 {
			unclosed[run], at = true, inner-1
			continue
		}
		for end := inner + size + len(run); at < end; at++ {
			masked[at] = ' '
		}
		at--
	}
	return string(masked)
}

// reader names who or what gets the text that is rendered in a place.
func (at place) reader() string {
	switch {
	case at.sink == nil:
		return "the output"
	case at.sink.Name == "Prompt":
		return "the prompt"
	case at.sink.Name == "Elicit":
		return "the question"
	case at.sink.Name == "File":
		return "the file"
	}
	return "the text of <" + at.sink.Name + ">"
}

func unfilledHoles(p *pass) {
	names := p.namespace()
	almostHole := regexp.MustCompile(`\{ *([A-Za-z_$][\w$]*)[\w$.]* *(\}|\[|\(|\?|\|\||&&|\+|===)`)
	for _, t := range p.texts {
		if !t.rendered || t.isTemplate() || !strings.Contains(t.node.Text, "{") {
			continue
		}
		prose, holes := withoutCode(t.node.Text), map[int]bool{}
		for _, hole := range t.node.Holes() {
			holes[hole.Start] = true
			if !hole.Early {
				names.checkHole(t.place, hole, prose[hole.Start-t.node.Start] != '{')
			}
		}
		for _, m := range almostHole.FindAllStringSubmatchIndex(prose, -1) {
			u := use{place: t.place, offset: t.node.Start + m[0], name: prose[m[2]:m[3]]}
			if (m[0] == 0 || prose[m[0]-1] != '\\') && !holes[u.offset] && names.mayBeBound(u, false) {
				p.report(t.place, u.offset, "%s gets these braces as written, since a hole holds only a name and its fields, with no spaces; "+
					"work the value out with <Let as value={…} /> first", t.reader())
			}
		}
	}
}

func (n *namespace) checkHole(at place, hole syntax.Hole, inCode bool) {
	u, written := use{at, hole.Start, hole.Name, hole.Path}, n.syntax.Source(hole.Span)
	if n.mayBeBound(u, at.projector != nil) {
		return
	}
	if n.mayBeBound(u, false) {
		n.report(at, u.offset, "%s stays as written, since text inside <%s> sees that component's bindings and not this document's; pass it as a prop", written, at.projector.Name)
		return
	}
	why := n.explain(u)
	switch {
	case inCode && (why == "" || at.sink == nil):
		return
	case why == "":
		why = bindAdvice + `, or write \{ for a brace`
	}
	n.report(at, u.offset, "%s gets %s as written, since %s is not bound here; %s", at.reader(), written, u.name, why)
}

func quotedExpressions(p *pass) {
	names := p.namespace()
	for _, e := range p.elements {
		for _, a := range e.node.Attrs {
			if a.Form != syntax.Quoted || a.Name == "template" {
				continue
			}
			if inner := strings.Trim(a.Source, "{}"); inner != "" && (e.node.Name == "If" && a.Name == "condition" || e.node.Name == "Assert" && a.Name == "expr") {
				p.report(e.place, a.Start, "text in quotes is always true; write %s={%s}", a.Name, words.Excerpt(inner, 60))
				continue
			}
			for hole := range syntax.BindingHoles(a.Source) {
				if names.mayBeBound(use{place: e.place, offset: a.Start, name: hole.Name}, false) {
					written := a.Source[hole.Start:hole.End]
					p.report(e.place, a.Value.Start+hole.Start, "%s is not filled in between quotes; write %s=%[1]s, or a template literal in braces", written, a.Name)
				}
			}
		}
	}
}

func healedTexts(p *pass) {
	for _, t := range p.texts {
		written := t.node.Text
		if !t.rendered || t.node.Blank() {
			continue
		}
		healed := heal.Heal(written)
		if !changes(t.sink, written, healed) {
			continue
		}
		same := 0
		for same < min(len(written), len(healed)) && written[same] == healed[same] {
			same++
		}
		added, rest := healed[same:], written[same:]
		if !strings.HasSuffix(added, rest) || value.TrimSpace(rest) != "" {
			p.report(t.place, t.node.Start+same, "xmd repairs this as Markdown, so %s gets %q for %q; put it in backticks, or insert it from a binding",
				t.reader(), words.Excerpt(added, 20), words.Excerpt(rest, 20))
			continue
		}
		added = strings.TrimSuffix(added, rest)
		p.report(t.place, t.node.Start+opener(written, added), "this is never closed before the next tag, so xmd adds %q to %s; close it, escape it or put it in backticks", added, t.reader())
	}
}

// changes reports whether healing alters what a sink makes of a text.
func changes(sink *syntax.Element, written, healed string) bool {
	if value.TrimEnd(written) == value.TrimEnd(healed) {
		return false
	}
	if sink == nil || sink.Name != "Let" || static.Literal(sink, "select") == "" {
		return true
	}
	before, _ := markdown.Select(written, static.Literal(sink, "select")) // a wrong selector selects nothing from either
	after, _ := markdown.Select(healed, static.Literal(sink, "select"))
	return before != after
}

// opener guesses where the markup starts that healing closed.
func opener(text, closer string) int {
	mark := strings.TrimSpace(closer)
	if strings.ContainsAny(mark, "])") {
		mark = "["
	}
	for _, within := range []string{withoutCode(text), text} {
		for _, sought := range []string{mark, mark[:min(1, len(mark))]} {
			if at := strings.LastIndex(within, sought); at >= 0 && sought != "" {
				return at
			}
		}
	}
	return 0
}

// twiceInterpolated reports each prop once, since one <Let> mends every use.
func twiceInterpolated(p *pass) {
	reported := map[string]bool{}
	for _, u := range p.holeUses() {
		if u.name != "props" || len(u.path) == 0 || reported[u.path[0]] || !mayHoldBraces(p.doc.Props.Value(), u.path) {
			continue
		}
		// In plain output it does harm only where there is a binding to splice in.
		if u.sink == nil && len(p.bindings) == 0 {
			continue
		}
		reported[u.path[0]] = true
		p.report(u.place, u.offset, "{props.%s} is interpolated twice, so a {name} in its value is replaced before it reaches %s; "+
			`rebind it with <Let as="%s" value={props.%[3]s} /> and write {%[1]s}`, strings.Join(u.path, "."), u.reader(), u.path[0])
	}
}

func mayHoldBraces(schema value.Value, path []string) bool {
	for _, field := range path {
		if field == "length" || value.At(schema, "properties", field) == nil && value.SchemaClosed(schema) {
			return false
		}
		schema = value.At(schema, "properties", field)
	}
	kind := value.As[string](schema, "type")
	if kind == "array" {
		return mayHoldBraces(value.At(schema, "items"), nil)
	}
	return value.At(schema, "enum") == nil && value.At(schema, "const") == nil &&
		!slices.Contains([]string{"boolean", "integer", "number", "null", "object"}, kind)
}
