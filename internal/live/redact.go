package live

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live/acp"
)

// redactor returns what replaces the values of a run's secrets. One that had a
// value and has none now is an error, since it would get through unseen.
func (s *Store) redactor(l *loaded, more []string) (*strings.Replacer, error) {
	known := slices.Concat(l.Secrets, more)
	labels := map[string]string{}
	for _, name := range slices.Concat(l.project.Secrets, known) {
		secret := strings.TrimSpace(s.getenv(name))
		if secret == "" && slices.Contains(known, name) {
			return nil, &acp.SetupError{Err: fmt.Errorf("the secret %s has no value here, so it cannot be redacted; set it as it was for the run", name)}
		}
		for _, form := range spellings(secret) {
			labels[form] = "REDACTED_" + name
		}
	}
	// The longest goes first, or a secret that begins with another would keep its end.
	forms := slices.Sorted(maps.Keys(labels))
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, labels[form])
	}
	return strings.NewReplacer(pairs...), nil
}

// spellings returns the ways in which a secret commonly turns up in text.
func spellings(secret string) []string {
	if secret == "" {
		return nil
	}
	inside := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asGo, _ := json.Marshal(secret) // a string always encodes
	escaped := inside(value.JSON(secret))
	return []string{
		secret, escaped, inside(value.JSON(escaped)), inside(string(asGo)), strings.ReplaceAll(escaped, "/", `\/`), ascii(escaped),
		url.QueryEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"), url.PathEscape(secret),
		base64.StdEncoding.EncodeToString([]byte(secret + "\n")),
		base64.StdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	}
}

// ascii escapes all else in JSON text, as Python does.
func ascii(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit <= unicode.MaxASCII {
			b.WriteRune(rune(unit))
		} else {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
