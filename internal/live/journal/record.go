// Package journal makes a run durable. It writes an intent before each effect
// and the result after it, and resumes a run by executing the workflow again
// against what it wrote: finished effects get their recorded results and are
// not repeated.
//
// A journal is JSON Lines and is only ever appended to. A last line with no
// newline was torn by a crash, and counts as never written.
package journal

import (
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/rehearse/rehearse/trace"
)

// Version is the version of the format.
const Version = 1

// The kinds of effect that a journal holds and a trace does not.
const (
	MakeTemp   trace.Kind = "make-temp"   // the result is the directory
	RemoveTemp trace.Kind = "remove-temp" // Subject is the directory
	Brake      trace.Kind = "brake"       // the result says whether automation was stopped
)

// A record is one line. Type says which of the other fields it has.
type record struct {
	Type    string    `json:"type"`
	Version int       `json:"version,omitempty"`
	Seq     int       `json:"seq,omitempty"`
	Time    time.Time `json:"time"`
	Start   *Start    `json:"start,omitempty"`
	Intent  *Intent   `json:"intent,omitempty"`
	Retry   bool      `json:"retry,omitempty"`
	Result  *Result   `json:"result,omitempty"`
	Stop    *Stop     `json:"stop,omitempty"`
	// Secrets are those that this record is the first to hold.
	Secrets []Secret `json:"secrets,omitempty"`
}

// A Secret is the value that a variable had when it reached a run.
type Secret struct {
	Name  string `json:"name"`
	Value Text   `json:"value"`
}

// texts returns all that the workflow or the world put in a record.
func (r *record) texts() []string {
	var texts []Text
	switch {
	case r.Start != nil:
		texts = []Text{Text(r.Start.Spec)}
	case r.Stop != nil:
		texts = []Text{r.Stop.Reason, r.Stop.Output, r.Stop.Result}
	case r.Intent != nil:
		texts = []Text{r.Intent.Agent, r.Intent.Session, r.Intent.Subject, r.Intent.Request}
		for _, o := range r.Intent.Options {
			texts = append(texts, o.Value)
		}
	case r.Result != nil:
		texts = append([]Text{r.Result.Text, r.Result.Stderr}, r.Result.Paths...)
		if f := r.Result.Failure; f != nil {
			texts = append(texts, f.Message, f.Path)
		}
	}
	return convert[string](texts)
}

const (
	startRecord  = "start"
	intentRecord = "intent"
	resultRecord = "result"
	heldRecord   = "held" // the host declined to begin the effect
	stopRecord   = "stop"
)

// Start is what a run begins with.
type Start struct {
	// Seed fixes the run's random numbers.
	Seed uint64 `json:"seed,string"`
	// Spec is what the owner of the journal needs to start the run again.
	Spec json.RawMessage `json:"spec"`
}

// An Intent is an effect as the workflow asked for it. The fields are those of
// a [trace.Entry].
type Intent struct {
	Kind    trace.Kind `json:"kind"`
	Agent   Text       `json:"agent,omitempty"`
	Session Text       `json:"session,omitempty"`
	Subject Text       `json:"subject,omitempty"`
	Options []Option   `json:"options,omitempty"`
	Request Text       `json:"request,omitempty"`
}

// An Option is a [trace.Option].
type Option struct {
	Name  string `json:"name"`
	Value Text   `json:"value"`
}

func intentOf(e *trace.Entry) Intent {
	intent := Intent{Kind: e.Kind, Agent: Text(e.Agent), Session: Text(e.Session), Subject: Text(e.Subject), Request: Text(e.Request)}
	for _, o := range e.Options {
		intent.Options = append(intent.Options, Option{o.Name, Text(o.Value)})
	}
	return intent
}

func (i Intent) equal(other Intent) bool {
	return i.Kind == other.Kind && i.Agent == other.Agent && i.Session == other.Session &&
		i.Subject == other.Subject && i.Request == other.Request && slices.Equal(i.Options, other.Options)
}

// harmless reports whether the effect leaves the world as it was, so that
// doing it twice needs nobody's consent.
func (i Intent) harmless() bool {
	switch i.Kind {
	case trace.Question, trace.Read, trace.Glob, trace.Route, Brake:
		return true
	}
	return false
}

// A Result is what an effect came to.
type Result struct {
	// Text is a reply, an answer, a command's output, a file or a directory's path.
	Text    Text     `json:"text,omitempty"`
	Stderr  Text     `json:"stderr,omitempty"`
	Exit    int      `json:"exit,omitempty"`
	Paths   []Text   `json:"paths,omitempty"`
	Stopped bool     `json:"stopped,omitempty"`
	Native  *Native  `json:"native,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

// Native names the agent's own session in which a turn took place.
type Native struct {
	ID     string `json:"id"`
	Folder string `json:"folder"`
}

// A Stop says why an executor let go of the run.
type Stop struct {
	Status trace.Status `json:"status"`
	// Final is set when the workflow itself has ended, and cannot be resumed.
	Final  bool `json:"final,omitempty"`
	Reason Text `json:"reason,omitempty"`
	Output Text `json:"output,omitempty"`
	Result Text `json:"result,omitempty"` // a value root's value, as JSON
}

// Text is a string that survives JSON whatever its bytes are. encoding/json
// alone would replace those that are not UTF-8, and a resumed run would then
// see other text than the first one did.
type Text string

type rawText struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON writes a string, or {"base64": …} for bytes that are not UTF-8.
func (t Text) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(t)) {
		return marshal(string(t))
	}
	return marshal(rawText{[]byte(t)})
}

// UnmarshalJSON reads either form.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(t))
	}
	var raw rawText
	err := json.Unmarshal(data, &raw)
	*t = Text(raw.Base64)
	return err
}
