package program

import (
	"testing"

	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

func TestABuildGetsSettingsButNoSecrets(t *testing.T) {
	for _, name := range []string{"MY_TOKEN", "AWS_SECRET_ACCESS_KEY", "OPENAI_ORG_ID", "DEPLOY_PAT", "MY_CACHE"} {
		t.Setenv(name, "<"+name+">")
	}
	tree := shellProgram(t, "build: [sh, -c, 'echo $MY_TOKEN$AWS_SECRET_ACCESS_KEY$OPENAI_ORG_ID$DEPLOY_PAT$MY_CACHE > built']", `echo "$(<built)"`)
	w, err := New().Load(workflow.Sources{FS: tree, Secrets: []string{"DEPLOY_PAT"}}, "a.program.yaml")
	if err != nil {
		t.Fatal(err)
	}
	seam := &providers.Recorder{Host: new(providers.Script).Host(nil)}
	ran{Outcome: w.Run(t.Context(), workflow.Input{Seam: seam})}.want(t, "<MY_CACHE>\n")
}
