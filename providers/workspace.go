package providers

import (
	"context"
	"fmt"

	"github.com/rehearse/rehearse/trace"
)

// Access is what an agent may do with the working directory.
type Access string

// The kinds of access. An agent has none unless it is granted some.
const (
	NoAccess   Access = ""
	ReadAccess Access = "read"
	EditAccess Access = "edit"
)

// A FileWrite is a file of the working directory that a scripted agent writes during its turn.
type FileWrite struct{ Path, Text string }

// writeFor writes the files of a scripted reply, and notes them in its turn. A live
// agent could not write them without the grant, so a script may not either.
func (r *Recorder) writeFor(ctx context.Context, turn *trace.Entry, prompt *Prompt, writes []FileWrite) error {
	for _, write := range writes {
		var err error
		switch {
		case prompt.OwnTools:
		case prompt.Workspace != EditAccess:
			err = fmt.Errorf("only an agent with workspace: edit can; grant that to %s in rehearse.yaml, or on its step", turn.Agent)
		case r.Host.Files == nil:
			err = errNoFiles
		default:
			err = r.Host.Files.Write(ctx, File{Path: write.Path}, write.Text)
		}
		if err != nil {
			message := fmt.Sprintf("the reply of %s cannot write %s: %v", turn.Conversation(), write.Path, err)
			return &Halt{Err: scriptError(func() string { return message })}
		}
		turn.Options = append(turn.Options, trace.Option{Name: trace.WrotePrefix + write.Path, Value: write.Text})
	}
	return nil
}
