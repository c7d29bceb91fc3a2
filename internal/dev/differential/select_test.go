//go:build differential

package differential

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
)

func TestSelect(t *testing.T) {
	generate := func(d dice) *value.Array {
		text := value.TrimEnd(d.markdown(2)) // as <Let> does
		if d.oneIn(6) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		return value.NewArray(text, d.selector())
	}
	compare(t, "select", 6000, generate, func(q *value.Array) string {
		selected, err := markdown.Select(value.String(q.Items[0]), value.String(q.Items[1]))
		if err != nil {
			return "error: " + err.Error()
		}
		return selected
	})
}

// markdown leaves out code spans that cross lines: remark keeps the indentation
// inside one, and goldmark follows CommonMark in dropping it.
func (d dice) markdown(depth int) string {
	words := func() string {
		return "w" + d.join(4, " a", " é", " *b*", " **c _d_**", " `e`", " `` ` ``", ` \*`, " &amp;", " &#65;", " [f](u 't')", " ![g *h*](i)",
			" [ref]", " <b>", " <http://x.y>", " *", "\nk", " \nl", "  \nm", "\\\nn")
	}
	nested := func(first, rest string) string {
		return first + strings.ReplaceAll(strings.TrimRight(d.markdown(depth-1), "\n"), "\n", "\n"+rest)
	}
	var b strings.Builder
	for range 1 + d.IntN(4) {
		switch choice := d.IntN(9); {
		case choice < 2:
			fence := pick(d, "```", "````", "~~~")
			b.WriteString(fence + pick(d, "json", "json", "yaml", "", " json x=1") + "\n" + d.join(3, "{}\n", "  a\n", "\n", "\tb\n") + fence)
		case choice == 2:
			b.WriteString(pick(d, "# ", "## ") + words())
		case choice == 3:
			b.WriteString(pick(d, "***", "\n[ref]: /u\n", "\n    code\n\nw", "<div>\nx\n</div>\n", "<!-- c -->", "w\n==="))
		case choice == 4 && depth > 0:
			b.WriteString(nested("> ", "> ") + "\n")
		case choice == 5 && depth > 0:
			b.WriteString(nested(pick(d, "-  ", "1. "), "   ") + "\n")
		default:
			b.WriteString(words())
		}
		b.WriteString(pick(d, "\n", "\n\n", "\n\n"))
	}
	return b.String()
}

func (d dice) selector() string {
	simple := func() string {
		return pick(d, "code", "code[lang=json]", "code[meta]", "paragraph", "heading", "heading[depth='2']", "list[ordered=true]",
			"listItem", "blockquote", "text", "strong", "emphasis", "inlineCode", "link[url^=h]", "image", "linkReference",
			"html", "break", "root", "*", "*", "[value*=a]")
	}
	compound := func() string {
		return simple() + pick(d, "", "", "", "", "", "", ":first-child", ":last-child", ":only-child", ":last-of-type", ":nth-child(2n)",
			":nth-last-of-type(2)", ":empty", ":not("+simple()+")", ":is("+simple()+", "+simple()+")", ":not(:root)", ":not(* > *)",
			":has("+pick(d, "code", "strong", "> text", "+ code", "paragraph > strong", "code + paragraph")+")")
	}
	if d.oneIn(2) {
		return compound()
	}
	return compound() + pick(d, " ", " > ", " + ", " ~ ", ", ") + compound()
}
