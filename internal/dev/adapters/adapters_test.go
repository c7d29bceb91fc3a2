//go:build adapters

package adapters

import (
	"os"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
)

const onePrompt = `<Prompt agent="a" throwOnError>Do it.</Prompt>`

func says(text string, calls ...modelapi.Call) modelapi.Reply {
	return modelapi.Reply{Text: text, Calls: calls}
}

func TestAReplyWithInstructionsAndASkill(t *testing.T) {
	for name, grant := range map[string]string{"private": "", "granted": ", workspace: read"} {
		t.Run(name, func(t *testing.T) {
			forEach(t, func(t *testing.T, b *bench) {
				b.write("rules.txt", "Sign as Quince.\n")
				b.write("pruning/SKILL.md", "---\nname: pruning\ndescription: How to prune medlars.\n---\nCut.\n")
				b.configure("instructions: rules.txt, skills: [pruning]"+grant, "a")
				b.script(says("It is done."))
				if stdout, stderr, exit := b.run("run", "-e", onePrompt); exit != 0 || stdout != "It is done." || strings.Contains(stderr, "no mode") {
					t.Error("the reply is not just the model's text, or the adapter was not put in a mode")
				}
				b.wantSent("Do it.", "Sign as Quince.", "How to prune medlars.")
			})
		})
	}
}

func TestAPreambleIsNoPartOfAReport(t *testing.T) {
	forEach(t, func(t *testing.T, b *bench) {
		b.configure("", "a")
		b.write("notes.txt", "The hedge is hornbeam.\n")
		b.write("a.flow.yaml", `version: 1
start: review
steps:
  review: {kind: agent, agent: a, workspace: read, prompt: Judge it., report: {passed: {type: boolean}}, next: done}
  done: {kind: end}
`)
		b.script(says("I will read the notes.", b.look(b.path("notes.txt"))), says(`{"passed":true}`))
		if _, _, exit := b.run("run", "a.flow.yaml"); exit != 0 {
			t.Error("the run failed")
		}
		b.wantSent("The hedge is hornbeam.")
	})
}

func TestAnAPIFailureFailsTheTurn(t *testing.T) {
	forEach(t, func(t *testing.T, b *bench) {
		b.configure("", "a")
		b.script(modelapi.Reply{Status: 400, Text: "the orchard is closed"})
		if _, stderr, exit := b.run("run", "-e", onePrompt); exit != 1 || !strings.Contains(stderr, "the orchard is closed") {
			t.Error("the run did not fail with the service's message")
		}
	})
}

func TestAnEditIsRefused(t *testing.T) {
	for name, grant := range map[string]string{"private": "", "granted": "workspace: read"} {
		t.Run(name, func(t *testing.T) {
			forEach(t, func(t *testing.T, b *bench) {
				b.configure(grant, "a")
				b.script(says("", b.create(b.path("new.txt"), "written\n")), says("I could not."))
				_, stderr, _ := b.run("run", "-e", onePrompt)
				if _, err := os.Stat(b.path("new.txt")); err == nil {
					t.Error("the file was written")
				}
				// Gemini does not even ask about a file outside its folder.
				if !strings.Contains(stderr, "it was refused") && (b.name != "gemini" || grant != "") {
					t.Error("no request reached rehearse")
				}
			})
		})
	}
}

func TestShipChangeFixesAFailingTest(t *testing.T) {
	forEach(t, func(t *testing.T, b *bench) {
		b.configure("", "planner", "coder")
		b.write("ship.flow.yaml", string(testkit.Must(os.ReadFile(repository+"/workflows/ship-change/ship-change.flow.yaml"))(t)))
		b.write("go.mod", "module example.com/limit\n\ngo 1.21\n")
		b.write("limit_test.go", "package limit\n\nimport \"testing\"\n\nfunc TestLimit(t *testing.T) {\n\tif Limit != 200 {\n\t\tt.Error(Limit)\n\t}\n}\n")
		b.environ = append(b.environ, "GOCACHE="+os.Getenv("GOCACHE"), "GOFLAGS="+os.Getenv("GOFLAGS"), "GOTOOLCHAIN=local")
		b.script(
			says("Define the limit."),
			says(`{"risk":"low"}`), // with no edit, so the test fails for real
			says("I will add it.", b.create(b.path("limit.go"), "package limit\n\nconst Limit = 200\n")),
			says(`{"risk":"low"}`),
		)
		if stdout, _, exit := b.run("run", "ship.flow.yaml"); exit != 0 || !strings.Contains(stdout, `"end":"done"`) {
			t.Error("the change was not shipped")
		}
		b.wantSent("undefined: Limit")
	})
}

func TestAKilledRunResumes(t *testing.T) {
	forEach(t, func(t *testing.T, b *bench) {
		b.configure("", "a")
		b.write("two.md", `<Prompt agent="a" throwOnError>Pick a fruit.</Prompt><Prompt agent="a" throwOnError>And another.</Prompt>`)
		b.script(says("Damson."))
		cmd := b.rehearse("run", "two.md", "--id", "killed")
		testkit.Check(t, cmd.Start())
		exited := make(chan error, 1)
		go func() { exited <- cmd.Wait() }()
		select {
		case <-b.starved:
			testkit.Check(t, cmd.Process.Kill())
			<-exited
		case err := <-exited:
			t.Fatal("the run ended before its second turn:", err)
		}
		b.script(says("Greengage."))
		if stdout, _, exit := b.run("resume", "killed", "--answer", "retry"); exit != 0 || stdout != "Damson.Greengage." {
			t.Error("the run did not go on where it was")
		}
		b.wantSent("Pick a fruit.", "Damson.", "And another.")
	})
}
