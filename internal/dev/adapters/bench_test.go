//go:build adapters

package adapters

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
)

const repository = "../../.."

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }) {
		fmt.Fprintln(os.Stderr, "these tests run only where loopback is the only network; use make adapters")
		os.Exit(2)
	}
	os.Exit(m.Run())
}

// An adapter is how to start one, and how its model calls its tools.
type adapter struct {
	name    string
	command []string
	// home returns the files of its home folder.
	home   func(origin string) map[string]string
	create func(path, text string) modelapi.Call
	look   func(path string) modelapi.Call
}

func call(tool string, pairs ...string) modelapi.Call {
	arguments := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0]] = pair[1]
	}
	data, _ := json.Marshal(arguments)
	return modelapi.Call{Name: tool, Arguments: string(data)}
}

func adapters() []adapter {
	return []adapter{{
		name: "claude", command: []string{"claude-agent-acp"},
		// A user who has allowed all edits must still not have them made behind rehearse's back.
		home: func(string) map[string]string {
			return map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Edit", "Write"]}}`}
		},
		create: func(path, text string) modelapi.Call { return call("Write", "file_path", path, "content", text) },
		look:   func(path string) modelapi.Call { return call("Read", "file_path", path) },
	}, {
		name: "codex", command: []string{"codex-acp"},
		home: func(origin string) map[string]string {
			return map[string]string{".codex/config.toml": `model = "made-up-model"
model_provider = "standin"
check_for_update_on_startup = false
[analytics]
enabled = false
[features]
plugins = false
[model_providers.standin]
name = "standin"
wire_api = "responses"
env_key = "OPENAI_API_KEY"
base_url = "` + origin + `/v1"
`}
		},
		create: func(path, text string) modelapi.Call {
			added := "+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")
			return call("exec_command", "cmd", "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: "+path+"\n"+added+"\n*** End Patch\nEOF")
		},
		look: func(path string) modelapi.Call { return call("exec_command", "cmd", "cat "+path) },
	}, {
		name: "gemini", command: []string{"gemini", "--acp", "--model", "gemini-2.5-pro"},
		home: func(string) map[string]string {
			return map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`}
		},
		create: func(path, text string) modelapi.Call { return call("write_file", "file_path", path, "content", text) },
		look:   func(path string) modelapi.Call { return call("read_file", "file_path", path) },
	}}
}

// A bench is a project, and a model that gives its replies in order.
type bench struct {
	adapter
	t       *testing.T
	dir     string
	environ []string

	mu       sync.Mutex
	replies  []modelapi.Reply
	requests []string
	count    int
	starved  chan struct{} // hears of a request for which there is no reply
}

// forEach runs a test with each adapter.
func forEach(t *testing.T, test func(*testing.T, *bench)) {
	for _, a := range adapters() {
		t.Run(a.name, func(t *testing.T) {
			b := &bench{adapter: a, t: t, dir: t.TempDir(), starved: make(chan struct{}, 1)}
			server := httptest.NewServer(modelapi.New(b))
			defer server.Close()
			defer server.CloseClientConnections()
			home := testkit.WriteTree(t, a.home(server.URL))
			programs := testkit.Must(filepath.Abs("node_modules/.bin"))(t)
			b.environ = []string{
				"HOME=" + home, "PATH=" + programs + ":" + os.Getenv("PATH"), "REHEARSE_STATE_ROOT=" + t.TempDir(),
				"ANTHROPIC_BASE_URL=" + server.URL, "GOOGLE_GEMINI_BASE_URL=" + server.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
				"ANTHROPIC_API_KEY=made-up", "OPENAI_API_KEY=made-up", "GEMINI_API_KEY=made-up",
				"GEMINI_CLI_NO_RELAUNCH=true", // or it takes twice as long to start
			}
			test(t, b)
		})
	}
}

// Turn implements [modelapi.Host].
func (b *bench) Turn(ctx context.Context, request modelapi.Request) (modelapi.Reply, error) {
	b.mu.Lock()
	b.count++
	reply := modelapi.Reply{Text: "A title"}
	if len(request.Tools) > 0 && request.Schema == nil { // not one that the adapter makes for itself
		b.requests = append(b.requests, fmt.Sprintf("%s %v %v", request.System, request.Tools, request.Messages))
		if len(b.replies) == 0 {
			b.mu.Unlock()
			select {
			case b.starved <- struct{}{}:
			default:
			}
			<-ctx.Done()
			return reply, ctx.Err()
		}
		if reply = b.replies[0]; reply.Status == 0 { // a failure lasts, however often it is retried
			b.replies = b.replies[1:]
		}
	}
	reply.Number = b.count
	b.mu.Unlock()
	return reply, nil
}

// Unserved implements [modelapi.Host]. Adapters ask for much that they can do without.
func (b *bench) Unserved(err error) { b.t.Log("not served:", err) }

func (b *bench) script(replies ...modelapi.Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.replies = append(b.replies, replies...)
}

// wantSent checks the latest request to the model.
func (b *bench) wantSent(texts ...string) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, text := range texts {
		if len(b.requests) == 0 || !strings.Contains(b.requests[len(b.requests)-1], text) {
			b.t.Errorf("the last of %d requests to the model lacks %q", len(b.requests), text)
		}
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) write(name, text string) {
	testkit.Check(b.t, os.MkdirAll(filepath.Dir(b.path(name)), 0o700))
	testkit.Check(b.t, os.WriteFile(b.path(name), []byte(text), 0o600))
}

// configure makes each name an agent on the adapter, with further keys.
func (b *bench) configure(keys string, names ...string) {
	text := "version: 1\nagents:\n"
	for _, name := range names {
		text += fmt.Sprintf("  %s: {command: [%s], provider: %s, %s}\n", name, strings.Join(b.command, ", "), b.name, keys)
	}
	b.write("rehearse.yaml", text)
}

func (b *bench) rehearse(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(b.t.Context(), 5*time.Minute)
	b.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, testkit.Must(filepath.Abs(repository+"/.local/adapters/rehearse"))(b.t), args...)
	cmd.Dir, cmd.Env = b.dir, b.environ
	return cmd
}

// run returns what rehearse printed, and how it exited.
func (b *bench) run(args ...string) (stdout, stderr string, exit int) {
	var out, errs strings.Builder
	cmd := b.rehearse(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run()
	b.t.Logf("rehearse %s: exit %d\n%s%s", args[0], cmd.ProcessState.ExitCode(), &out, &errs)
	return strings.TrimSpace(out.String()), errs.String(), cmd.ProcessState.ExitCode()
}
