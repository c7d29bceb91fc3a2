// Package providers is the seam between a workflow and the world.
//
// A workflow is a deterministic function of the responses that its effects get.
// A [Host] supplies those responses, and a [Recorder] in front of it writes each
// effect to a trace. Scripted runs, live runs and the search differ only in the
// Host.
package providers

import (
	"context"
	"errors"
	"io"
	"path"
	"time"

	"github.com/rehearse/rehearse/trace"
)

// A Host answers a workflow's effects. An effect whose part is nil fails.
type Host struct {
	Agents Agents
	Person Person
	Shell  Shell
	Files  Files
	// Brake is nil where nobody can stop a step graph's automation.
	Brake Brake
}

// Agents is the root provider. Its arguments are everything that a workflow
// can show to an agent.
type Agents interface {
	// Open is called once, before the workflow starts.
	Open(ctx context.Context, config Config) error
	// SelectAgent returns the name of the agent to use.
	SelectAgent(ctx context.Context, selection Selection) (string, error)
	// SelectSession returns the session to use.
	SelectSession(ctx context.Context, selection Selection) (Session, error)
	// Prompt runs one turn. An error that is not a [*Halt] is a failed turn, and
	// the reply then holds the text that came before the failure.
	Prompt(ctx context.Context, prompt Prompt) (Reply, error)
}

// Config is how the root provider is built.
type Config struct {
	DefaultAgent   string
	PermissionMode string // approve-all, approve-reads or deny-all
	// Directories would grant agents access to folders. No front end sets it,
	// and the authority check fails a host that does.
	Directories []string
}

// A Selection asks for an agent or a session.
type Selection struct {
	Name string // empty asks for the default
}

// A Session is a selected session.
type Session struct {
	Name string
	// Dir is the folder that the provider shows to the agent, if any.
	Dir string
	// TempDir is 0, or numbers the temporary directory in which a document opened the
	// session. Sessions of one name in two directories are two conversations.
	TempDir int
}

// A Prompt is one turn's text and options.
type Prompt struct {
	Agent   string
	Session Session
	Text    string
	Timeout time.Duration // zero means none
	// PermissionMode is set where the workflow overrides the provider's.
	PermissionMode string
	// Directories is as in [Config].
	Directories []string
	// Workspace is what the agent is granted of the working directory.
	Workspace Access
	// LastMessage asks for only the last of a live agent's messages. Otherwise they are joined.
	LastMessage bool

	// The rest is set by programs alone, whose Text is what is new since the
	// conversation's last turn. Each turn gives all that is in force, and the
	// [Recorder] writes down only what has changed.
	Model  string
	System string
	Tools  []Tool
	// ToolChoice is what the Settings say about the use of Tools.
	ToolChoice ToolChoice
	// Schema is the JSON Schema of the reply, and SchemaName what the program calls it.
	Schema, SchemaName string
	// Settings are whatever else the request sets, such as temperature or a CLI's flags.
	Settings []trace.Option
	// History says how the earlier turns were dropped or rewritten, if they were.
	History string
	// OwnTools says that the agent is a command such as claude, which can write files.
	// The program then makes the reply's Writes, in the copy that it runs in.
	OwnTools bool
}

// A Tool is a function that a program offers to the model.
type Tool struct {
	Name, Description string
	Schema            string // the JSON Schema of its arguments
	// Hosted marks a tool that the service defines. Its Schema holds its options instead.
	Hosted bool
}

// A ToolChoice restricts the model's calls. The zero value allows any number.
type ToolChoice struct{ Required, Forbidden, OneAtATime bool }

// A Call is the model's call of a tool.
type Call = trace.Call

// A Reply is what an agent said. Only a program can be given more than Text and Writes.
type Reply struct {
	Text  string
	Calls []Call
	// Writes are for the [Recorder] to make. A live agent writes its files itself.
	Writes []FileWrite
	// Refused makes Text a refusal. Cut says that the reply stopped at the token
	// limit, in its last call if it has any.
	Refused, Cut bool
	// Status is the HTTP status of a failed turn; zero means 400.
	Status int
}

// A Person answers questions.
type Person interface {
	// Ask returns the answer, which the workflow validates. With nobody to
	// answer, it returns the error of [Suspend].
	Ask(ctx context.Context, question Question) (Answer, error)
}

// A Question is put to a person.
type Question struct {
	Message string
	Schema  string // the JSON Schema of an acceptable answer
	// Offered and Withheld describe the decisions of a step graph's gate.
	Offered, Withheld []Decision
	// Line is set by a program, which reads a line of text and has no Schema.
	Line bool
}

// A Decision is one way out of a gate.
type Decision struct {
	Name string
	Note string // where it leads, or why it is withheld
}

// An Answer is what a person said.
type Answer struct {
	JSON string
	Line string // instead, for a question that asks for one; it has no line end
}

// A Shell runs commands.
type Shell interface {
	// Run waits for the command. A non-zero exit is a result; an error means that
	// there is none, because the command crashed, timed out or never started.
	Run(ctx context.Context, command Command) (Result, error)
	// Start leaves the command running until stop is called.
	Start(ctx context.Context, command Command) (stop func() error, err error)
}

// A Command is a program and its arguments, with no shell in between.
type Command struct {
	Args    []string
	Dir     string        // as in [File]
	Timeout time.Duration // zero means none
	Stdin   string        // all of its input
	// Unsafe, if set, says that the command would read outside text as code. A
	// shell that really runs commands must not start it.
	Unsafe error
	// Stdout and Stderr, if set, get a copy of the output as it comes.
	Stdout, Stderr io.Writer
}

// A Result is how a command exited.
type Result struct {
	ExitCode       int
	Stdout, Stderr string
}

// Files is the working directory, and the temporary directories beside it.
type Files interface {
	// Root returns the working directory's absolute path.
	Root() string
	// Read returns a file's exact bytes. Errors wrap those of io/fs,
	// [ErrOutside] and [ErrSymlinkOutside].
	Read(ctx context.Context, file File) (string, error)
	// Write replaces a file atomically, creating its parents.
	Write(ctx context.Context, file File, text string) error
	// Glob returns the sorted slash paths of the regular files that match.
	// Symlinks are neither results nor followed.
	Glob(ctx context.Context, glob Glob) ([]string, error)
	// MakeTemp creates a directory named xmd-tempdir-* and returns its absolute path.
	MakeTemp(ctx context.Context) (string, error)
	// RemoveTemp removes a directory that MakeTemp created.
	RemoveTemp(ctx context.Context, dir string) error
}

// A File names a file inside a directory, which it may not leave.
type File struct {
	Dir  string // empty for the working directory, else a result of MakeTemp
	Path string // relative, with slashes
}

// Clean returns the file under the shortest of its names.
func (f File) Clean() File { return File{f.Dir, path.Clean(f.Path)} }

// A Glob asks for the files under a directory that match.
type Glob struct {
	Dir              string   // as in [File]
	Include, Exclude []string // for the record; Match decides
	Match            func(path string) bool
	// Enter, if set, reports whether anything under a directory can match.
	Enter func(dir string) bool
}

// The ways in which a path can leave its directory.
var (
	ErrOutside        = errors.New("resolves outside the working directory")
	ErrSymlinkOutside = errors.New("leads through a symlink outside the working directory")
)

// A Brake tells a step graph whether a person has stopped its automation.
type Brake interface {
	// Stopped is asked before a route into an automated step is settled.
	Stopped(ctx context.Context, progress Progress) (bool, error)
}

// Progress is how far a step graph has come.
type Progress struct{ Visits int }

// A Transition is a step graph's settled route.
type Transition struct {
	Route    string // such as steps.review.decisions.approve
	From, To string // To is where the route led, after any diversion
	Outcome  string // admitted, limit, visit-limit or automation-stopped
	// Repeats and Max are the route's counter and bound; Max is zero for a
	// route that is not a repeat.
	Repeats, Max int
}

// A Halt is an error with which the host stops a run where it stands. A
// workflow can neither catch it nor mistake it for a failed effect.
type Halt struct {
	Err error
	// Suspended marks a run that waits for a person, as opposed to one that broke.
	Suspended bool
}

func (h *Halt) Error() string { return h.Err.Error() }

// Unwrap returns the reason for the halt.
func (h *Halt) Unwrap() error { return h.Err }

// Suspend returns the error that suspends a run.
func Suspend(reason string) error { return &Halt{Err: errors.New(reason), Suspended: true} }
