package authority

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// maxEncodings is how many layers of escaping are undone, as in a URL inside
// JSON inside JSON.
const maxEncodings = 3

// A secret is a path to look for.
type secret struct {
	dir  string // as a message names it
	path string
	// folded is set for a path of Windows, where neither the case of a letter nor
	// the kind of slash matters. path and anchor have then been through [fold].
	folded bool
	// anchor is the part of path that no encoding changes. Nearly every text
	// lacks it, and so needs no decoding.
	anchor string
	// depth is the number of names in path. A short path such as /app turns up
	// inside innocent ones, so it counts only where it stands alone.
	depth int
}

// spellings returns a secret for each way in which programs write a directory.
func spellings(dir string) []secret {
	onDrive := len(dir) > 2 && dir[1] == ':'
	if !onDrive && !strings.HasPrefix(dir, `\\`) {
		return []secret{newSecret(dir, dir), newSecret(dir, strings.ReplaceAll(dir, `\`, "/"))}
	}
	native := newSecret(dir, fold(dir))
	native.folded = true
	secrets := []secret{native}
	if onDrive {
		// Git Bash has /c/work for C:\work, and WSL and Cygwin put a folder before that.
		mounted := native
		mounted.path = "/" + native.path[:1] + native.path[2:]
		secrets = append(secrets, mounted)
	}
	return secrets
}

// fold returns text in lower case and with forward slashes. No offset moves.
func fold(text string) string {
	folded := []byte(strings.ReplaceAll(text, `\`, "/"))
	for i, r := range text {
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], lower)
		}
	}
	return string(folded)
}

func newSecret(dir, path string) secret {
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	s := secret{dir: dir, path: path, depth: lists.Count(names, func(name string) bool { return !strings.HasSuffix(name, ":") })}
	for _, run := range strings.FieldsFunc(path, func(r rune) bool { return r >= utf8.RuneSelf || !isNameRune(r) }) {
		if len(run) > len(s.anchor) {
			s.anchor = run
		}
	}
	return s
}

// find returns the line of text that holds the path in any encoding.
func (s *secret) find(text string) (line string, found bool) {
	if s.depth == 0 {
		return text, text == s.path
	}
	if !s.anchored(text) {
		return "", false
	}
	for range maxEncodings + 1 {
		// A path may itself hold what looks like one of the two encodings.
		unescaped := unescapeJSON(text)
		for _, form := range [...]string{text, unescapeURL(text), unescaped} {
			if at := s.index(form); at >= 0 {
				return lineAround(form, at, at+len(s.path)), true
			}
		}
		decoded := unescapeURL(unescaped)
		if decoded == text {
			break
		}
		text = decoded
	}
	return "", false
}

// anchored reports whether text holds the anchor. It allocates nothing.
func (s *secret) anchored(text string) bool {
	if !s.folded || s.anchor == "" {
		return strings.Contains(text, s.anchor)
	}
	const caseBit = 'a' - 'A'
	for i := range len(text) - len(s.anchor) + 1 {
		if text[i]|caseBit == s.anchor[0]|caseBit && strings.EqualFold(text[i:i+len(s.anchor)], s.anchor) {
			return true
		}
	}
	return false
}

func (s *secret) index(text string) int {
	if s.folded {
		text = fold(text)
	}
	for from := 0; ; {
		at := strings.Index(text[from:], s.path)
		if at < 0 {
			return -1
		}
		if at += from; s.depth > 1 || (startsPath(text[:at]) && endsName(text[at+len(s.path):])) {
			return at
		}
		from = at + 1
	}
}

func startsPath(before string) bool {
	if strings.HasSuffix(before, "file://") || strings.HasSuffix(before, "file:///") || strings.HasSuffix(before, "file://localhost") {
		return true
	}
	r, _ := utf8.DecodeLastRuneInString(before)
	return !isNameRune(r) && !strings.ContainsRune("./~<*}", r)
}

func endsName(after string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "."))
	return !isNameRune(r)
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}

// lineAround returns a little of the line around text[start:end].
func lineAround(text string, start, end int) string {
	const margin = 40
	before, after := text[max(0, start-margin):start], text[end:min(len(text), end+margin)]
	after, _, _ = strings.Cut(after, "\n")
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return strings.TrimSpace(strings.ToValidUTF8(before+text[start:end]+after, ""))
}

// unescapeURL undoes each %XX, and leaves any other per cent sign.
func unescapeURL(text string) string {
	return unescape(text, "%", func(s string) (string, int) {
		if b, err := strconv.ParseUint(s[1:min(3, len(s))], 16, 8); err == nil && len(s) >= 3 {
			return string([]byte{byte(b)}), 3
		}
		return "%", 1
	})
}

// unescapeJSON undoes each JSON escape, and leaves any other backslash.
func unescapeJSON(text string) string {
	return unescape(text, `\`, func(s string) (string, int) {
		size := 2
		switch {
		case len(s) >= 12 && strings.EqualFold(s[:3], `\ud`) && s[6:8] == `\u`: // a surrogate pair
			size = 12
		case strings.HasPrefix(s, `\u`):
			size = 6
		}
		if v, err := value.Parse(`"` + s[:min(size, len(s))] + `"`); err == nil && len(s) >= size {
			return value.String(v), size
		}
		return `\`, 1
	})
}

// unescape replaces each sequence that starts with mark by what decode makes of it.
func unescape(text, mark string, decode func(string) (decoded string, size int)) string {
	var out strings.Builder
	for {
		at := strings.Index(text, mark)
		if at < 0 && out.Len() == 0 {
			return text
		}
		if at < 0 {
			return out.String() + text
		}
		decoded, size := decode(text[at:])
		out.WriteString(text[:at])
		out.WriteString(decoded)
		text = text[at+size:]
	}
}
