// Package sample works out which responses the search must try.
//
// It learns from tracked runs which schema consumes each reply and what the
// workflow does with each field, and offers one response for every class of
// value that can steer the workflow. Where no finite set would do, it says so.
package sample

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/trace"
)

// A Level says how badly the responses may behave.
type Level string

// The levels, each of which includes those before it.
const (
	Valid  Level = "valid"
	Repair Level = "repair"
	All    Level = "all"
)

// A Class is one response that stands for all that would steer alike.
type Class struct {
	Kind Kind
	// Text is a reply, an answer as JSON, or a command's output. Its free text is
	// held by markers: see [Stamp] and [Catalog.Readable].
	Text     string
	ExitCode int
	Stderr   string
	// Label says in a few words how an odd response is odd.
	Label string
}

// A Kind sorts classes, from the most ordinary on.
type Kind int

// The kinds of class.
const (
	Ordinary Kind = iota
	Sparse        // valid, but with empty strings, unusual lists or absent fields
	Unusable      // not JSON, or a breach of the schema
	Failure       // a failed turn, or a crashed command
	Silence       // a question that nobody answers
)

// A Gap is a place where the search cannot try everything that could happen.
type Gap struct {
	Pos    source.Pos
	Reason string
}

// A Set is everything to try at one effect.
type Set struct {
	Classes []Class
	Gaps    []Gap
	// Uses counts the states that have been given this set.
	Uses int

	effect effect
	reads  []uint64 // the sites whose facts shaped it
}

// An effect is a turn, a question or a command, at one site in each version of
// the workflow that is being searched.
type effect struct {
	sites          [2]uint64
	pos            source.Pos
	kind           trace.Kind
	agent, session string
	schema         string
}

// Extra is a list of texts to try in a conversation, or as the person's answers.
type Extra struct {
	Conversation string
	Texts        []string
}

// A Catalog holds what is known of a workflow's responses.
type Catalog struct {
	level   Level
	extras  []Extra
	filling Filling

	parts     map[uint64]*part // by site
	contracts map[uint64][]contract
	sets      map[effect]*Set
	readers   map[uint64][]*Set
	learnt    []uint64 // sites with facts that no set has taken in yet
	schemas   map[string]*schema.Schema
	fields    []string // the name behind each marker
	fieldIDs  map[fieldKey]int
}

// A contract is a schema with which a turn's reply is parsed at some site.
type contract struct {
	site   uint64
	schema *schema.Schema
}

// NewCatalog returns a catalog that knows nothing yet.
func NewCatalog(level Level, extras []Extra, filling Filling) *Catalog {
	return &Catalog{
		level: level, extras: extras, filling: filling,
		parts: map[uint64]*part{}, contracts: map[uint64][]contract{},
		sets: map[effect]*Set{}, readers: map[uint64][]*Set{},
		schemas: map[string]*schema.Schema{}, fieldIDs: map[fieldKey]int{},
	}
}

// For returns the responses to try for a pending effect. twin is its site in
// the other version of the workflow, if there is one.
func (c *Catalog) For(pending *trace.Entry, site, twin origin.Site) *Set {
	e := effect{
		sites: [2]uint64{site.ID, twin.ID}, pos: site.Pos,
		kind: pending.Kind, agent: pending.Agent, session: pending.Session, schema: pending.Option("schema"),
	}
	set := c.sets[e]
	if set == nil {
		set = &Set{effect: e}
		c.sets[e] = set
		c.fill(set)
	}
	return set
}

// Revise takes in what has been learnt since it was last called, and returns
// the sets whose classes changed.
func (c *Catalog) Revise() (changed []*Set) {
	for _, site := range c.learnt {
		for _, set := range c.readers[site] {
			before := set.Classes
			if c.fill(set); !slices.Equal(before, set.Classes) {
				changed = append(changed, set)
			}
		}
	}
	c.learnt = c.learnt[:0]
	return changed
}

// Restart notes that the search begins again, with no state using any set.
func (c *Catalog) Restart() {
	for _, set := range c.sets {
		set.Uses = 0
	}
}

// Gaps returns the gaps of every set in use, and where an unknown steers a run.
func (c *Catalog) Gaps() (gaps []Gap) {
	for _, set := range c.sets {
		if set.Uses > 0 {
			gaps = append(gaps, set.Gaps...)
		}
	}
	for _, unknown := range origin.Unknowns() {
		if p := c.parts[uint64(unknown)]; p != nil {
			for _, pos := range p.steers {
				gaps = append(gaps, Gap{pos, "this depends on " + unknown.String()})
			}
		}
	}
	return gaps
}

func (c *Catalog) fill(set *Set) {
	b := builder{catalog: c, set: set, seen: map[Class]bool{}}
	set.Classes, set.Gaps = nil, nil
	switch set.effect.kind {
	case trace.Turn:
		b.turn()
	case trace.Question:
		b.question()
	default:
		b.command()
	}
	slices.SortStableFunc(set.Classes, func(a, b Class) int { return int(a.Kind - b.Kind) })
}

// compile returns the schema that text holds, or nil.
func (c *Catalog) compile(text string) *schema.Schema {
	s, ok := c.schemas[text]
	if !ok {
		if v, err := value.Parse(text); err == nil {
			s, _ = schema.Compile(v)
		}
		c.schemas[text] = s
	}
	return s
}
