package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/lang/program/relay"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// A startedCommand is a relay that waits for its result.
type startedCommand struct {
	relay.Start
	conn  io.Writer
	input strings.Builder
}

// unfinished holds the commands whose input has not ended. It may never end: Node
// leaves it open, which does no harm to a real command that does not read it.
type unfinished struct {
	mu       sync.Mutex
	commands []*startedCommand
}

// take removes and returns the commands that match.
func (u *unfinished) take(matches func(*startedCommand) bool) []*startedCommand {
	u.mu.Lock()
	defer u.mu.Unlock()
	taken := lists.Filter(u.commands, matches)
	u.commands = slices.DeleteFunc(u.commands, matches)
	return taken
}

func (u *unfinished) any() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return len(u.commands) > 0
}

// receiveCommand reads a relay's connection for as long as it is open.
func (r *run) receiveCommand(w http.ResponseWriter) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = conn.Close() }()
	c := &startedCommand{conn: conn}
	if c.Start, err = relay.ReceiveStart(buffered); err != nil {
		return
	}
	if c.Args[0] == refusal {
		r.requests.fail(r.refused(c.Args[len(c.Args)-1]))
		<-r.requests.over
		return
	}
	u, isThis := &r.unfinished, func(other *startedCommand) bool { return other == c }
	u.mu.Lock()
	u.commands = append(u.commands, c)
	u.mu.Unlock()
	r.box.Signal()
	defer u.take(isThis)
	for size := 0; ; {
		input, err := relay.ReceiveInput(buffered)
		if err != nil {
			return
		}
		if size += len(input); size > providers.MaxText {
			r.requests.fail(r.failure(workflow.OverBudget, "the program gave %s more than %d MiB of input", c.Args[0], providers.MaxText>>20))
			return
		}
		u.mu.Lock()
		if slices.Contains(u.commands, c) {
			c.input.WriteString(input)
		}
		u.mu.Unlock()
		if input == "" {
			r.begin(u.take(isThis))
		}
	}
}

// begin turns commands into requests, with the input that they have by now.
func (r *run) begin(commands []*startedCommand) bool {
	for _, c := range commands {
		r.box.Work(+1)
		go func() {
			defer r.box.Work(-1)
			result, err := r.result(c)
			if err == nil {
				_ = result.Send(c.conn) // the program may have killed it
			}
		}()
	}
	return len(commands) > 0
}

// crashed is the status of a command that gave none: a shell's for one that was killed.
const crashed = 137

func (r *run) result(c *startedCommand) (relay.Result, error) {
	if slices.Contains(agentCommands, c.Args[0]) {
		read := func(name string) ([]byte, error) { return r.readFile(c.Dir, name) }
		out := r.standIn.Run(context.Background(), modelapi.Command{Name: c.Args[0], Args: c.Args[1:], Stdin: c.input.String(), ReadFile: read})
		return relay.Result{Stdout: out.Stdout, Stderr: out.Stderr, ExitCode: out.ExitCode, Files: out.Files}, nil
	}
	command := providers.Command{Args: lists.Map(c.Args, r.portable), Stdin: r.portable(c.input.String())}
	var result relay.Result
	err := r.requests.wait(&request{
		rank: len(r.Agents),
		key:  func() string { return command.String() + "\x00" + command.Stdin },
		serve: func(ctx context.Context) error {
			ended, err := r.input.Seam.Run(ctx, command)
			result = relay.Result{Stdout: ended.Stdout, Stderr: ended.Stderr, ExitCode: ended.ExitCode, LeaveInput: true}
			if err == nil || isHalt(err) {
				return err
			}
			result.Stderr, result.ExitCode = result.Stderr+err.Error()+"\n", crashed
			return nil
		},
	})
	if err != nil {
		return relay.Result{}, err
	}
	return result, nil
}

// readFile reads one as a command would that runs in dir.
func (r *run) readFile(dir, name string) ([]byte, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	// What /dev/fd and /proc/self name here is not what the command would see.
	if strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/dev/shm/") || strings.HasPrefix(name, "/proc/") {
		return nil, errors.New("only a regular file can be read in place of a command")
	}
	name = r.at.outside(name)
	if info, err := os.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > providers.MaxText) {
		return nil, fmt.Errorf("not a regular file of at most %d MiB", providers.MaxText>>20)
	}
	return os.ReadFile(name)
}

// refused returns the failure for a command that may not run, given by its name or its path.
func (r *run) refused(command string) *workflow.Failure {
	if r.witness != nil {
		r.witness.Refused(command)
	}
	name := commandName(command)
	if isPath(command) && (slices.Contains(agentCommands, name) || slices.Contains(textsOf(r.Commands), name)) {
		return r.failure(workflow.OverBudget, "the program tried to start %s, and was refused: %s is stood in for only when it is found on PATH", r.portable(command), name)
	}
	return r.failure(workflow.OverBudget, "the program tried to start %s, and was refused; list %s under commands to stand in for it, or under allow to run it for real", r.portable(command), name)
}
