package sensitive

import "github.com/rehearse/rehearse/internal/base/lazy"

var (
	secretName = lazy.Regexp(`(?i)secret|passw(or)?d|credential|(token|key)s?($|[^a-z])`)
	setting    = lazy.Regexp(`(?i)^(.{0,3}|\d{1,5}|true|false|none|null)$`)
)

// IsSecretVariable reports whether a variable's name marks it as a secret. A value
// such as 1 or false is a setting all the same.
func IsSecretVariable(name, value string) bool {
	return secretName().MatchString(name) && !setting().MatchString(value)
}
