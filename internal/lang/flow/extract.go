package flow

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// extractOp gives the content of a reply's one fenced block, or else the reply. Of
// several blocks none is taken, since one may be a draft or a quoted example.
var extractOp = sym.Unwrapper("the one fenced block", func(reply string) string {
	if blocks := fencedBlocks(reply); len(blocks) == 1 {
		return blocks[0]
	}
	return reply
})

// notExtractedOp says where the JSON of a reply was looked for in vain.
var notExtractedOp = sym.Func("why no report is extracted", "the number of a reply's fenced blocks", sym.String, func(reply value.Value) value.Value {
	switch n := len(fencedBlocks(value.String(reply))); n {
	case 0:
		return "it has no fenced block, and " + notJSON
	case 1:
		return "its fenced block is not JSON: "
	default:
		return fmt.Sprintf("it has %d fenced blocks where one is allowed, and %s", n, notJSON)
	}
})

// fencedBlocks returns the content of each. Fences are Markdown's, but may be
// indented by any amount. No line of a JSON document can be one.
func fencedBlocks(text string) (blocks []string) {
	const shortestFence = 3
	var open string
	start, end := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		bare := value.TrimSpace(line)
		info := strings.TrimLeft(bare, "`")
		if info == bare {
			info = strings.TrimLeft(bare, "~")
		}
		switch fence := strings.TrimSuffix(bare, info); {
		case len(fence) < shortestFence, fence[0] == '`' && strings.Contains(info, "`"):
		case open == "":
			open, start = fence, end
		case info == "" && strings.HasPrefix(fence, open):
			open, blocks = "", append(blocks, text[start:end-len(line)])
		}
	}
	if open != "" {
		blocks = append(blocks, text[start:])
	}
	return blocks
}
