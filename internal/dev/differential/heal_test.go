//go:build differential

package differential

import (
	"testing"

	"github.com/rehearse/rehearse/internal/lang/xmd/heal"
)

func TestHeal(t *testing.T) {
	families := [][]string{
		{"*", "*", "**", "***", "- ", `\`},
		{"_", "_", "__", "**", "- ", `\`},
		{"~", "~~", "1", "`"},
		{"`", "``", "```", `\`, "*", "_"},
		{"$", "$$", "`", "```", `\`, "*", "_"},
		{"[", "]", "](", "(", ")", "![", "`", "_", "](streamdown:incomplete-link)"},
		{"<a", "</", "<", ">", "](", ")", "_", "_"},
		{"- >", "1. >", "2) ", "+", ">", "=", "$", "5", "\n", "`"},
		{"-", "--", "=", "\n", "\n"},
	}
	generate := func(d dice) string {
		pieces := []string{"a", "b", " ", " ", "\n", pick(d, "é", "𝒜", "😀", "²", "\t", "\r", "\u00A0", "\u0085", "\u2028", "\uFEFF", ".", highSurrogate)}
		for range 1 + d.IntN(3) {
			pieces = append(pieces, pick(d, families...)...)
		}
		return d.join(pick(d, 5, 10, 30), pieces...)
	}
	compare(t, "heal", 100_000, generate, heal.Heal)
}
