package program

import (
	"os"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow/sensitive"
)

// guardingVariables keep a run from the real world. A program file cannot change them.
func guardingVariables(at *place, searchPath, origin string) []string {
	return append(modelapi.Environment(origin), "PATH="+searchPath,
		"HOME="+at.home, "USERPROFILE="+at.home, "TMPDIR="+at.temp, "TMP="+at.temp, "TEMP="+at.temp)
}

func variableOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

// IsReserved reports whether a variable is one that guards a run.
func IsReserved(name string) bool {
	return slices.ContainsFunc(guardingVariables(new(place), "", ""), func(entry string) bool { return strings.EqualFold(variableOf(entry), name) })
}

// inherited are the only variables of the user's that a run gets: what Windows needs to
// start a program, and the one by which Stryker switches a mutant on.
var inherited = []string{"SYSTEMROOT", "COMSPEC", "PATHEXT", "__STRYKER_ACTIVE_MUTANT__"}

// environment returns all of a run's variables.
func (p *Program) environment(at *place, searchPath, origin string, props value.Value) []string {
	env := []string{
		"PWD=" + at.work, "LANG=C.UTF-8", "TZ=UTC", "NO_COLOR=1", "TERM=dumb", "GIT_CEILING_DIRECTORIES=" + at.root,
		// Or else Python would hold back its prompts, and order its sets anew on each run.
		"PYTHONUNBUFFERED=1", "PYTHONHASHSEED=0", "PYTHONDONTWRITEBYTECODE=1", "PYTHONUTF8=1",
	}
	for _, name := range inherited {
		if text, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+text)
		}
	}
	for _, v := range p.Env {
		env = slices.DeleteFunc(env, func(entry string) bool { return variableOf(entry) == v.Name })
		env = append(env, v.Name+"="+fill(v.Value, props))
	}
	return append(env, guardingVariables(at, searchPath, origin)...)
}

// buildEnvironment returns the user's variables, without secrets and those of model APIs.
// What a build writes can reach a trace.
func (p *Program) buildEnvironment(at *place) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, text, _ := strings.Cut(strings.ToUpper(entry), "=")
		return sensitive.IsSecretVariable(name, text) || slices.ContainsFunc(p.secrets, func(secret string) bool { return strings.EqualFold(secret, name) }) ||
			slices.ContainsFunc([]string{"OPENAI_", "ANTHROPIC_", "CLAUDE_", "CODEX_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	return append(env, "PWD="+at.work, "PATH="+at.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}
