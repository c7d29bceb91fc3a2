package ci

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// lineHashes returns the fingerprint by which GitHub follows each line of a file
// from commit to commit. Its upload action warns of one that differs from its own,
// so this is the same sum: a polynomial in the hundred UTF-16 units from the line's
// start, less blanks, and then which of the lines with that sum it is.
func lineHashes(text string) (hashes []string) {
	const window, base, endOfFile = 100, 37, 0xffff
	text = strings.NewReplacer(" ", "", "\t", "", "\r\n", "\n", "\r", "\n").Replace(text)
	units := append(utf16.Encode([]rune(text)), endOfFile)
	length, seen := len(units), map[uint64]int{}
	units = append(units, make([]uint16, window)...)
	for start := range length {
		if start > 0 && units[start-1] != '\n' {
			continue
		}
		var sum uint64
		for _, unit := range units[start : start+window] {
			sum = sum*base + uint64(unit)
		}
		seen[sum]++
		hashes = append(hashes, fmt.Sprintf("%x:%d", sum, seen[sum]))
	}
	return hashes
}
