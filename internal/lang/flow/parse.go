package flow

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Parse reads and lints a file. Its prompt files are among files.
func Parse(files fs.FS, file *source.File) *Graph {
	p := &parser{files: files, afterFailure: map[*Step]bitset{}, Graph: &Graph{File: file, MaxVisits: defaultMaxVisits, byName: map[string]*Step{}, fields: map[string]*Field{}}}
	if root, err := yamltree.Parse(file); err != nil {
		p.Problems = []workflow.Problem{workflow.Unreadable(file.Name, ruleSyntax, err)}
	} else {
		p.root = root
		p.graph(p.file())
	}
	p.promptsRead = p.prompts.String()
	p.resolve()
	p.order = newOrder(p.Graph)
	p.lint()
	workflow.SortProblems(p.Problems)
	return p.Graph
}

// Err joins the problems that block a run, as [*source.Error] values, or returns nil.
func (g *Graph) Err() error {
	return workflow.JoinErrors(lists.Filter(g.Problems, func(p workflow.Problem) bool {
		return p.Rule != ruleTextAsCode && p.Rule != ruleFieldInSession
	}))
}

func (p *parser) graph(at Place) {
	if !p.options(at, "a step graph", graphOptions()) {
		return
	}
	if version := at.get("version"); !version.blank() && version.node.Value() != float64(Version) {
		p.errorf(version, ruleVersion, "this rehearse reads version %d, not %s; change the version or upgrade rehearse", Version, value.JSON(version.node.Value()))
	}
	p.Title, p.Description = p.text(at.get("title")), p.text(at.get("description"))
	p.MaxVisits = cmp.Or(p.bound(at.get("maxVisits")), defaultMaxVisits)
	p.readProps(at.get(propsName))
	if start := at.get("start"); !start.blank() {
		p.Start = p.newRoute(start, nil, "start")
		p.Start.To = p.target(start)
	}

	steps := at.get("steps")
	p.nonEmpty(steps, yamltree.Map, "step")
	entries := p.entries(steps)
	if len(entries) > maxSteps {
		p.errorf(steps, ruleTooLarge, "the graph has %d steps, and the limit is %d; split it up", len(entries), maxSteps)
		p.Start = nil
		return
	}
	catalog := kinds()
	for i, f := range entries {
		s := &Step{Place: steps.entry(f), Name: f.Key.Text, index: i}
		p.Steps, p.byName[s.Name] = append(p.Steps, s), s
		p.step(s, catalog)
	}
}

// readProps requires each prop that has no default.
func (p *parser) readProps(at Place) {
	properties := p.properties(at)
	var required []string
	for name, sub := range properties.All() {
		if _, ok := value.ObjectAt(sub).Get("default"); !ok {
			required = append(required, name)
		}
	}
	if p.props = p.contract(at, properties, required); p.props == nil {
		return
	}
	for name, sub := range properties.All() {
		if fallback := value.At(sub, "default"); fallback != nil && !p.props.Accepts(sub, fallback) {
			p.errorf(at.get(name).get("default"), ruleBadSchema, "the default %s does not meet the prop's own schema; change one of them", value.JSON(fallback))
		}
	}
	// Given or filled in, every prop is there in a run.
	p.propFields = (&Field{Name: propsName}).members(schema.Concise(properties, properties.Keys()))
}

func (p *parser) step(s *Step, catalog []KindInfo) {
	if s.Name == propsName || s.Name == "" {
		p.errorf(s.Place, ruleBadValue, "a step cannot be named %q; rename it", s.Name)
	}
	names := lists.Map(catalog, func(info KindInfo) string { return string(info.Kind) })
	kind := s.get("kind")
	if kind.blank() {
		p.errorf(kind, ruleMissingKey, `a step is a map with a "kind": %s`, words.List(names, "or"))
		return
	}
	s.Kind = Kind(read(p, kind, func(r *yamltree.Reader, n *yamltree.Node) string { return r.OneOf(n, names...) }))
	if s.Kind == "" {
		return
	}
	info := catalog[slices.Index(names, string(s.Kind))]
	p.options(s.Place, "this "+string(s.Kind)+" step", append([]Option{{Name: "kind"}}, info.Options...))
	s.Description = p.text(s.get("description"))
	switch s.Kind {
	case Agent:
		p.agent(s)
	case Check:
		p.check(s)
	case Decision:
		p.decision(s)
	case Gate:
		p.gate(s)
	case End:
		s.Outcome = cmp.Or(p.text(s.get("outcome")), doneOutcome)
		s.saysIfFails = !s.get("fails").blank()
		s.Fails = p.flag(s.get("fails")) || !s.saysIfFails && s.Outcome == failedOutcome
	}
	s.routes = s.listRoutes()
	s.declareFields()
}

func (p *parser) agent(s *Step) {
	s.Agent = p.text(s.get("agent"))
	s.Session = cmp.Or(p.text(s.get("session")), s.Name)
	s.FreshSession = p.flag(s.get("freshSession"))
	s.Prompt = p.prompt(s)
	p.workspace(s)
	s.Timeout = read(p, s.get("timeout"), (*yamltree.Reader).Duration)
	s.Next = p.route(s.get("next"), s, "next")
	s.OnFailure = p.route(s.get("onFailure"), s, "onFailure")
	p.report(s)
}

func (p *parser) report(s *Step) {
	report := s.get("report")
	s.Extract, s.Corrections = p.flag(s.get("extract")), p.whole(s.get("corrections"), 0, maxCorrections)
	if report.blank() && s.Extract {
		p.errorf(s.get("extract"), ruleNoReport, "there is no report to extract; declare its fields under report")
	}
	if report.blank() && s.Corrections > 0 {
		p.errorf(s.get("corrections"), ruleNoReport, "any reply will do, so none is ever corrected; declare its fields under report")
	}
	properties := p.properties(report)
	if _, taken := properties.Get(textField); taken {
		p.errorf(report.get(textField), ruleBadValue, "%s.text is always the whole reply; rename this field", s.Name)
	}
	var required []string
	for _, at := range p.list(s.get("required")) {
		name := p.text(at)
		if _, declared := properties.Get(name); !declared {
			p.errorf(at, ruleUnknownField, "the report has no field %q; %s", name, p.suggest(name, properties.Keys, "declare it under report"))
		} else if !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	if !report.blank() {
		s.Report = p.contract(report, properties, required)
	}
}

// properties reads a map from names to schemas. A bad schema is left empty, so
// that its field is still known.
func (p *parser) properties(at Place) *value.Object {
	properties := value.NewObject(0)
	for _, f := range p.entries(at) {
		sub := f.Value.Value()
		if f.Value.Kind != yamltree.Map {
			p.errorf(at.get(f.Key.Text), ruleBadSchema, "expected a JSON Schema such as {type: string}, found %s", f.Value.Kind)
			sub = value.NewObject(0)
		} else if _, err := schema.Compile(sub); err != nil {
			p.errorf(at.get(f.Key.Text), ruleBadSchema, "%v", err)
			sub = value.NewObject(0)
		}
		properties.Set(f.Key.Text, sub)
	}
	return properties
}

// contract returns the schema of an object with those properties and no others.
func (p *parser) contract(at Place, properties *value.Object, required []string) *schema.Schema {
	compiled, err := schema.Compile(schema.Concise(properties, required))
	if err != nil {
		p.errorf(at, ruleBadSchema, "%v", err)
	}
	return compiled
}

func (p *parser) check(s *Step) {
	s.Command = p.word(s.get("command"))
	if program, _, spaced := strings.Cut(s.Command, " "); spaced && !strings.ContainsAny(program, `/\`) {
		p.warnf(s.get("command"), ruleNoShell, "no shell splits this, so all of it names one program; write command: %s and put the rest under args", program)
	}
	for _, at := range p.list(s.get("args")) {
		if at.node.Kind == yamltree.Null {
			p.errorf(at, ruleBadValue, "expected text, found nothing; put the argument in quotes")
		}
		s.Args = append(s.Args, Template{Place: at, Text: p.word(at)})
	}
	s.Stdin = Template{Place: s.get("stdin"), Text: p.word(s.get("stdin"))}
	s.Timeout = read(p, s.get("timeout"), (*yamltree.Reader).Duration)
	s.Next = p.route(s.get("next"), s, "next")
	s.Unresolved = p.route(s.get("unresolved"), s, "unresolved")
	s.retry = p.newRoute(s.child(retryDecision, nil), s, retryDecision)
	s.retry.To = Target{Name: s.Name, Step: s}
}

// word reads a part of a command line, where 5 and true mean what they spell.
func (p *parser) word(at Place) string {
	if n := at.node; n != nil && (n.Kind == yamltree.Number || n.Kind == yamltree.Bool) {
		return n.Text
	}
	return p.text(at)
}

func (p *parser) decision(s *Step) {
	for i, at := range p.list(s.get("rules")) {
		rule := &Rule{Place: at}
		s.Rules = append(s.Rules, rule)
		if !p.options(at, "a rule", ruleOptions()) {
			continue
		}
		if when := at.get("when"); !when.blank() {
			rule.When = p.condition(when, 0)
			p.countTerms(rule.When)
		}
		// A trace names the rule that fired, not its "to".
		if rule.To = p.route(at.get("to"), s, "rule "+strconv.Itoa(i+1)); rule.To != nil {
			rule.To.Path = at.Path
		}
	}
	s.Otherwise = p.route(s.get("otherwise"), s, "otherwise")
}

func (p *parser) gate(s *Step) {
	s.Question = p.template(s.get("question"))
	decisions := s.get("decisions")
	p.nonEmpty(decisions, yamltree.Map, "decision")
	for _, f := range p.entries(decisions) {
		at := decisions.child(f.Key.Text, f.Value)
		r := p.route(at, s, f.Key.Text)
		if r == nil {
			p.errorf(at, ruleMissingKey, "the decision %q needs a step to go to", f.Key.Text)
			r = p.newRoute(at, s, f.Key.Text)
		}
		s.Decisions = append(s.Decisions, r)
	}
}

func (p *parser) template(at Place) Template { return Template{Place: at, Text: p.text(at)} }
