package providers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/trace"
)

// A Recorder passes each effect to its Host and writes it down. It is the only
// way out of a run, and serves one run at a time.
type Recorder struct {
	Host Host
	// Before, if set, sees each effect before the host does, and can stop it
	// with an error. After sees it again once the response is in. Neither may
	// keep the pointer.
	Before  func(*trace.Entry) error
	After   func(*trace.Entry)
	Entries []trace.Entry

	setups trace.Setups
}

var (
	errNoAgents = errors.New("no agent provider is configured")
	errNoPerson = errors.New("no elicitation provider configured")
	errNoShell  = errors.New("commands are not allowed here")
	errNoFiles  = errors.New("files are not available here")
)

// usualEntries is room for some twenty turns with their selections. Entries are
// large, so growing to that size step by step is a good part of a short run.
const usualEntries = 64

// record brackets one effect. do fills in the response.
func (r *Recorder) record(entry trace.Entry, do func(*trace.Entry) error) error {
	if len(r.Entries) == cap(r.Entries) { // append would grow a long run by a mere quarter
		r.Entries = slices.Grow(r.Entries, cmp.Or(len(r.Entries), usualEntries))
	}
	r.Entries = append(r.Entries, entry)
	e := &r.Entries[len(r.Entries)-1]
	var err error
	if r.Before != nil {
		err = r.Before(e)
	}
	if err == nil {
		err = do(e)
	}
	if err != nil {
		if _, halted := errors.AsType[*Halt](err); halted {
			e.Unanswered = true
			return err
		}
		e.Failure = cmp.Or(err.Error(), "failed")
	}
	if r.After != nil {
		r.After(e)
	}
	return err
}

// withOption adds an option for each value that is set.
func withOption(options []trace.Option, name string, values ...string) []trace.Option {
	for _, v := range values {
		if v != "" {
			options = append(options, trace.Option{Name: name, Value: v})
		}
	}
	return options
}

// Open builds the root provider.
func (r *Recorder) Open(ctx context.Context, config Config) error {
	options := withOption(nil, "default-agent", config.DefaultAgent)
	options = withOption(options, "permission-mode", config.PermissionMode)
	options = withOption(options, "directory", config.Directories...)
	return r.record(trace.Entry{Kind: trace.Provider, Options: options}, func(*trace.Entry) error {
		if r.Host.Agents == nil {
			return nil // a workflow with no prompt needs none
		}
		return r.Host.Agents.Open(ctx, config)
	})
}

// SelectAgent chooses an agent.
func (r *Recorder) SelectAgent(ctx context.Context, selection Selection) (agent string, err error) {
	err = r.record(trace.Entry{Kind: trace.Agent, Subject: selection.Name}, func(e *trace.Entry) error {
		if r.Host.Agents == nil {
			return errNoAgents
		}
		agent, err = r.Host.Agents.SelectAgent(ctx, selection)
		e.Agent = agent
		return err
	})
	return agent, err
}

// SelectSession chooses a session.
func (r *Recorder) SelectSession(ctx context.Context, selection Selection) (session Session, err error) {
	err = r.record(trace.Entry{Kind: trace.Session, Subject: selection.Name}, func(e *trace.Entry) error {
		if r.Host.Agents == nil {
			return errNoAgents
		}
		session, err = r.Host.Agents.SelectSession(ctx, selection)
		e.Session, e.Options = session.Name, withOption(nil, "cwd", session.Dir)
		return err
	})
	return session, err
}

// Prompt runs one turn.
func (r *Recorder) Prompt(ctx context.Context, prompt Prompt) (reply Reply, err error) {
	options := withOption(nil, "cwd", prompt.Session.Dir)
	if prompt.Session.TempDir > 0 {
		options = withOption(options, trace.TempDirOption, strconv.Itoa(prompt.Session.TempDir))
	}
	if prompt.Timeout > 0 {
		options = withOption(options, "timeout", prompt.Timeout.String())
	}
	options = withOption(options, "permission-mode", prompt.PermissionMode)
	options = withOption(options, "directory", prompt.Directories...)
	options = withOption(options, trace.WorkspaceOption, string(prompt.Workspace))
	entry := trace.Entry{Kind: trace.Turn, Agent: prompt.Agent, Session: prompt.Session.Name, Request: prompt.Text}
	entry.Options = withOption(append(options, r.setups.Change(&entry, prompt.setup())...), "history", prompt.History)
	err = r.record(entry, func(e *trace.Entry) error {
		if r.Host.Agents == nil {
			return errNoAgents
		}
		reply, err = r.Host.Agents.Prompt(ctx, prompt)
		e.Response, e.Calls = reply.Text, slices.Clone(reply.Calls)
		e.Options = slices.Insert(e.Options, 0, reply.ending()...) // first, so as to stand in the heading
		return cmp.Or(r.writeFor(ctx, e, &prompt, reply.Writes), err)
	})
	return reply, err
}

// setup returns what stays in force from one turn of a conversation to the next.
func (p *Prompt) setup() trace.Setup {
	setup := withOption(nil, trace.ModelOption, p.Model)
	for _, s := range p.Settings {
		setup = append(setup, trace.Option{Name: trace.SettingPrefix + s.Name, Value: s.Value})
	}
	setup = withOption(setup, trace.SystemOption, p.System)
	// The order of tools is often that of a map, and differs from run to run.
	tools := slices.Clone(p.Tools)
	slices.SortStableFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	for _, tool := range tools {
		setup = append(setup, trace.Option{Name: trace.ToolPrefix + tool.Name, Value: strings.Trim(tool.Description+"\n"+tool.Schema, "\n")})
	}
	if p.SchemaName != "" {
		return append(setup, trace.Option{Name: trace.SchemaOption + ":" + p.SchemaName, Value: p.Schema})
	}
	return withOption(setup, trace.SchemaOption, p.Schema)
}

// ending returns the options that say how a reply fell short.
func (r *Reply) ending() (options []trace.Option) {
	switch {
	case r.Refused:
		options = withOption(options, trace.EndedOption, trace.Refused)
	case r.Cut:
		options = withOption(options, trace.EndedOption, trace.Cut)
	}
	if r.Status != 0 {
		options = withOption(options, trace.StatusOption, strconv.Itoa(r.Status))
	}
	return options
}

// Ask puts a question to the person.
func (r *Recorder) Ask(ctx context.Context, question Question) (answer Answer, err error) {
	options := withOption(nil, "schema", question.Schema)
	if question.Line {
		options = withOption(options, trace.ReadsOption, "line")
	}
	for _, d := range question.Offered {
		options = withOption(options, "offered", d.Name+": "+d.Note)
	}
	for _, d := range question.Withheld {
		options = withOption(options, "withheld", d.Name+": "+d.Note)
	}
	err = r.record(trace.Entry{Kind: trace.Question, Options: options, Request: question.Message}, func(e *trace.Entry) error {
		if r.Host.Person == nil {
			return errNoPerson
		}
		answer, err = r.Host.Person.Ask(ctx, question)
		e.Response = cmp.Or(answer.JSON, answer.Line)
		return err
	})
	return answer, err
}

// Run runs a command to its end.
func (r *Recorder) Run(ctx context.Context, command Command) (result Result, err error) {
	err = r.record(commandEntry(command), func(e *trace.Entry) error {
		if r.Host.Shell == nil {
			return errNoShell
		}
		result, err = r.Host.Shell.Run(ctx, command)
		if err == nil {
			e.Options = withOption(e.Options, "exit", strconv.Itoa(result.ExitCode))
		}
		e.Options = withOption(e.Options, "stderr", result.Stderr)
		e.Response = result.Stdout
		return err
	})
	return result, err
}

// Start starts a command in the background.
func (r *Recorder) Start(ctx context.Context, command Command) (stop func() error, err error) {
	entry := commandEntry(command)
	entry.Options = withOption(entry.Options, "daemon", "true")
	err = r.record(entry, func(*trace.Entry) error {
		if r.Host.Shell == nil {
			return errNoShell
		}
		stop, err = r.Host.Shell.Start(ctx, command)
		return err
	})
	return stop, err
}

func commandEntry(command Command) trace.Entry {
	options := withOption(nil, "dir", command.Dir)
	if command.Timeout > 0 {
		options = withOption(options, "timeout", command.Timeout.String())
	}
	return trace.Entry{Kind: trace.Command, Options: withOption(options, "stdin", command.Stdin), Request: command.String()}
}

// String returns the command as one would type it in a POSIX shell.
func (c Command) String() string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%"
	words := make([]string, len(c.Args))
	for i, arg := range c.Args {
		words[i] = arg
		if arg == "" || strings.Trim(arg, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Read reads a file.
func (r *Recorder) Read(ctx context.Context, file File) (text string, err error) {
	entry := trace.Entry{Kind: trace.Read, Subject: file.Path, Options: withOption(nil, "dir", file.Dir)}
	err = r.record(entry, func(e *trace.Entry) error {
		if r.Host.Files == nil {
			return errNoFiles
		}
		text, err = r.Host.Files.Read(ctx, file)
		e.Response = text
		return err
	})
	return text, err
}

// Write writes a file.
func (r *Recorder) Write(ctx context.Context, file File, text string) error {
	entry := trace.Entry{Kind: trace.Write, Subject: file.Path, Options: withOption(nil, "dir", file.Dir), Request: text}
	return r.record(entry, func(*trace.Entry) error {
		if r.Host.Files == nil {
			return errNoFiles
		}
		return r.Host.Files.Write(ctx, file, text)
	})
}

// Glob lists the files that match.
func (r *Recorder) Glob(ctx context.Context, glob Glob) (paths []string, err error) {
	options := withOption(nil, "dir", glob.Dir)
	options = withOption(options, "include", glob.Include...)
	options = withOption(options, "exclude", glob.Exclude...)
	err = r.record(trace.Entry{Kind: trace.Glob, Options: options}, func(e *trace.Entry) error {
		if r.Host.Files == nil {
			return errNoFiles
		}
		paths, err = r.Host.Files.Glob(ctx, glob)
		e.Response = strings.Join(paths, "\n")
		return err
	})
	return paths, err
}

// Route writes down a step graph's transition.
func (r *Recorder) Route(t Transition) error {
	options := withOption(make([]trace.Option, 0, 3), "from", t.From)
	options = withOption(options, "to", t.To)
	options = withOption(options, "outcome", t.Outcome)
	if t.Max > 0 {
		options = withOption(options, "repeats", strconv.Itoa(t.Repeats))
		options = withOption(options, "max", strconv.Itoa(t.Max))
	}
	return r.record(trace.Entry{Kind: trace.Route, Subject: t.Route, Options: options}, func(*trace.Entry) error { return nil })
}
