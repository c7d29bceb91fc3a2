package flow

// A Catalog says what a graph may hold. The parser and the editor both go by it.
type Catalog struct {
	Options []Option   `json:"options"` // at the top of the file
	Kinds   []KindInfo `json:"kinds"`
	// Operators lists those that suit each type of field.
	Operators map[Type][]OpInfo `json:"operators"`
	MaxDepth  int               `json:"maxDepth"`
	MaxTerms  int               `json:"maxTerms"`
	MaxBound  int               `json:"maxBound"`
}

// A KindInfo describes a kind of step.
type KindInfo struct {
	Kind    Kind     `json:"kind"`
	Help    string   `json:"help"`
	Options []Option `json:"options"`
}

// An Option is a key of a step or of the file.
type Option struct {
	Name     string `json:"name"`
	Help     string `json:"help,omitempty"`
	Required bool   `json:"required,omitempty"`
	// Unsupported is why an option that other tools have is refused here.
	Unsupported string `json:"unsupported,omitempty"`
}

// An OpInfo describes an operator.
type OpInfo struct {
	Op      Op      `json:"op"`
	Words   string  `json:"words"` // as in "is at least"
	Operand Operand `json:"operand"`
	// Ordered means that the operand is any number, whatever the field can hold.
	Ordered bool `json:"ordered,omitempty"`
}

// NewCatalog returns the catalog.
func NewCatalog() Catalog {
	c := Catalog{
		Options: graphOptions(), Kinds: kinds(), Operators: map[Type][]OpInfo{},
		MaxDepth: maxDepth, MaxTerms: MaxTerms, MaxBound: maxBound,
	}
	for _, t := range []Type{String, Enum, Number, Integer, Boolean, List, Object, Mixed} {
		for _, op := range t.operators() {
			c.Operators[t] = append(c.Operators[t], OpInfo{op, op.words(), op.operand(), op.ordered()})
		}
	}
	return c
}

const (
	noWorkspace = "everything runs in the working directory, which an agent step grants with workspace: read or edit"
	noRetry     = "nothing is run again by itself; use corrections, onFailure or a bounded repeat, or let a person retry an unresolved check"
	noParallel  = "steps run one at a time"
)

func graphOptions() []Option {
	return []Option{
		{Name: "version", Required: true, Help: "the version of the format, which is 1"},
		{Name: "title", Help: "a name for readers"},
		{Name: "description", Help: "what the workflow is for"},
		{Name: "start", Required: true, Help: "the name of the first step"},
		{Name: "maxVisits", Help: "how many automated steps a whole run may enter"},
		{Name: "props", Help: "the workflow's inputs, each with its JSON Schema"},
		{Name: "steps", Required: true, Help: "the steps, by name"},
		{Name: "workspace", Unsupported: noWorkspace},
		{Name: "retry", Unsupported: noRetry},
		{Name: "retryPolicy", Unsupported: noRetry},
		{Name: "parallel", Unsupported: noParallel},
	}
}

func kinds() []KindInfo {
	automated := []Option{
		{Name: "cwd", Unsupported: noWorkspace},
		{Name: "retry", Unsupported: noRetry},
		{Name: "retries", Unsupported: noRetry},
		{Name: "retryPolicy", Unsupported: noRetry},
		{Name: "parallel", Unsupported: noParallel},
	}
	info := func(kind Kind, help string, options ...Option) KindInfo {
		options = append(options, Option{Name: "description", Help: "what the step is for"})
		if kind.Automated() && kind != Agent {
			options = append(options, Option{Name: "workspace", Unsupported: noWorkspace})
		}
		if kind.Automated() {
			options = append(options, automated...)
		}
		return KindInfo{kind, help, options}
	}
	next := Option{Name: "next", Required: true, Help: "the step that follows"}
	timeout := Option{Name: "timeout", Help: "how long it may take, such as 90s or 5m"}
	return []KindInfo{
		info(Agent, "Sends a prompt to an agent.",
			Option{Name: "agent", Required: true, Help: "the name of the agent to ask"},
			Option{Name: "session", Help: "the conversation to continue; by default the step's name"},
			Option{Name: "freshSession", Help: "whether each visit begins a new conversation"},
			Option{Name: "workspace", Help: "what the agent may do with the working directory: read or edit"},
			Option{Name: "prompt", Help: "the text to send"},
			Option{Name: "promptFile", Help: "in place of the prompt, a file that holds it, from this graph's folder"},
			Option{Name: "report", Help: "the fields of the reply, each with its JSON Schema"},
			Option{Name: "required", Help: "the fields that every report must have"},
			Option{Name: "extract", Help: "whether the report may stand in the reply's one fenced block, with prose around it"},
			Option{Name: "corrections", Help: "how many times a reply that breaks the contract is asked for again"},
			timeout, next,
			Option{Name: "onFailure", Help: "where to go if the turn fails or the reply breaks the contract"},
			Option{Name: "model", Unsupported: "the agent's command in rehearse.yaml chooses its model"}),
		info(Check, "Runs a command, with no shell.",
			Option{Name: "command", Required: true, Help: "the program to run"},
			Option{Name: "args", Help: "its arguments"},
			Option{Name: "stdin", Help: "the text on its standard input"},
			timeout, next,
			Option{Name: "unresolved", Help: "where to go if it crashes or times out"},
			Option{Name: "shell", Unsupported: "a check runs one program with a list of arguments"},
			Option{Name: "env", Unsupported: "a check inherits the environment of the run"}),
		info(Decision, "Takes the route of the first rule that matches.",
			Option{Name: "rules", Help: "a list of rules, each with when and to"},
			Option{Name: "otherwise", Required: true, Help: "where to go when no rule matches"}),
		info(Gate, "Waits for a person to decide.",
			Option{Name: "question", Required: true, Help: "what the person is asked"},
			Option{Name: "decisions", Required: true, Help: "each answer's name, and where it leads"},
			Option{Name: "timeout", Unsupported: "a gate waits until a person answers, because silence is no decision"},
			Option{Name: "default", Unsupported: "a gate never answers itself"}),
		info(End, "Ends the run.",
			Option{Name: "outcome", Help: "a word for how the run ended; by default done"},
			Option{Name: "fails", Help: "whether the run fails here; by default only if the outcome is failed"}),
	}
}

func repeatOptions() []Option {
	return []Option{
		{Name: "returnTo", Required: true, Help: "the step to go back to"},
		{Name: "max", Required: true, Help: "how many times it may repeat"},
		{Name: "atLimit", Required: true, Help: "where to go once the repeats are used up"},
		{Name: "per", Help: "a step that starts the count again each time it is entered"},
	}
}

func ruleOptions() []Option {
	return []Option{
		{Name: "when", Required: true, Help: "the condition"},
		{Name: "to", Required: true, Help: "where to go when it matches"},
	}
}

func termOptions() []Option {
	return []Option{
		{Name: "field", Required: true, Help: "the field to look at, such as test.passed"},
		{Name: "op", Required: true, Help: "the operator, such as eq"},
		{Name: "value", Help: "what to compare the field with"},
		{Name: "not", Unsupported: "use the opposite operator, or let an earlier rule take the other case"},
	}
}
