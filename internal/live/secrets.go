package live

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/live/redact"
	"github.com/rehearse/rehearse/internal/project/private"
	"github.com/rehearse/rehearse/internal/workflow/sensitive"
	"github.com/rehearse/rehearse/trace"
)

// secrets returns the variables that are declared as secrets or named like one, as they are now.
func (s *Store) secrets(declared []string) (secrets []redact.Secret) {
	for _, entry := range s.Environ {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		isDeclared := slices.ContainsFunc(declared, func(other string) bool { return strings.EqualFold(name, other) })
		if value != "" && (isDeclared || sensitive.IsSecretVariable(name, value)) {
			secrets = append(secrets, redact.Secret{Name: name, Value: value})
		}
	}
	return secrets
}

// secretFinder returns a [journal.Journal.FindSecrets].
func (s *Store) secretFinder(l *loaded) func(string) []journal.Secret {
	known := redact.New(s.secrets(l.project.Secrets))
	return func(text string) []journal.Secret {
		return lists.Map(known.Find(text), func(s redact.Secret) journal.Secret {
			return journal.Secret{Name: s.Name, Value: journal.Text(s.Value)}
		})
	}
}

// redactor returns what takes a run's secrets out of its export: those that its
// journal noted, those of the present environment, and the private files that it read.
// It keeps and names each undeclared one that the workflow's own documents spell out,
// since a scenario could not differ from those.
func (s *Store) redactor(l *loaded, h *journal.History, more []string) (_ *redact.Redactor, kept []string, err error) {
	declared := slices.Concat(l.project.Secrets, l.Secrets, more)
	secrets := slices.Concat(l.secretsInFiles(h), s.secrets(declared))
	for _, noted := range h.Secrets {
		secrets = append(secrets, redact.Secret{Name: noted.Name, Value: string(noted.Value)})
	}
	for _, name := range slices.Concat(l.Secrets, more) {
		if !slices.ContainsFunc(secrets, func(s redact.Secret) bool { return strings.EqualFold(s.Name, name) }) {
			return nil, nil, &acp.SetupError{Err: fmt.Errorf("the secret %s has no value here, so it cannot be redacted; set it as it was for the run", name)}
		}
	}
	documents := l.text()
	secrets = slices.DeleteFunc(secrets, func(s redact.Secret) bool {
		keep := !slices.Contains(declared, s.Name) && s.Value != "" && strings.Contains(documents, s.Value)
		if keep {
			kept = append(kept, s.Name)
		}
		return keep
	})
	return redact.New(secrets), lists.Unique(kept), nil
}

// text returns that of all the workflow's documents.
func (l *loaded) text() string {
	var all strings.Builder
	for _, name := range l.workflow.Documents() {
		if file, err := source.Read(l.project.Tree, name); err == nil {
			all.WriteString(file.Text)
		}
	}
	return all.String()
}

// assignment matches NAME=VALUE and "name": "value", as files of settings have them.
var assignment = regexp.MustCompile(`(\w+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))`)

// secretsInFiles returns the text of each private file that a run read, and the
// secrets that it assigns, which a reply may have quoted one by one.
func (l *loaded) secretsInFiles(h *journal.History) (secrets []redact.Secret) {
	files := private.NewFiles(l.project, l.WorkDir)
	for _, e := range h.Effects {
		name := path.Clean(string(e.Subject))
		if e.Kind != trace.Read || e.Result == nil || e.Entry().Option("dir") != "" || !files.IsPrivate(name) {
			continue
		}
		text := strings.TrimSpace(string(e.Result.Text))
		secrets = append(secrets, redact.Secret{Name: name, Value: text, Label: strings.TrimSpace(private.Placeholder(name))})
		for _, m := range assignment.FindAllStringSubmatch(text, -1) {
			if value := m[2] + m[3] + m[4]; sensitive.IsSecretVariable(m[1], value) {
				secrets = append(secrets, redact.Secret{Name: m[1], Value: value})
			}
		}
	}
	return secrets
}
