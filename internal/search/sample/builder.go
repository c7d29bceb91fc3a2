package sample

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// A builder fills one set.
type builder struct {
	catalog *Catalog
	set     *Set
	seen    map[Class]bool
}

func (b *builder) add(class Class) {
	identity := Class{Kind: max(class.Kind, Unusable), Text: class.Text, ExitCode: class.ExitCode, Stderr: class.Stderr}
	if !b.seen[identity] {
		b.seen[identity] = true
		b.set.Classes = append(b.set.Classes, class)
	}
}

func (b *builder) gap(pos source.Pos, format string, args ...any) {
	gap := Gap{pos, fmt.Sprintf(format, args...)}
	if !slices.Contains(b.set.Gaps, gap) {
		b.set.Gaps = append(b.set.Gaps, gap)
	}
}

// facts returns what is known of the values that entered at some sites.
func (b *builder) facts(sites ...uint64) (u usage) {
	for _, site := range sites {
		if !slices.Contains(b.set.reads, site) {
			b.set.reads = append(b.set.reads, site)
			b.catalog.readers[site] = append(b.catalog.readers[site], b.set)
		}
		if p := b.catalog.parts[site]; p != nil {
			u.parts = append(u.parts, p)
		}
	}
	return u
}

// contracts returns the schemas that parse the response.
func (b *builder) contracts() []contract {
	sites := b.set.effect.sites
	return slices.Concat(b.catalog.contracts[sites[0]], b.catalog.contracts[sites[1]])
}

func (b *builder) extras(applies func(conversation string) bool) {
	for _, extra := range b.catalog.extras {
		if applies(extra.Conversation) {
			for _, text := range extra.Texts {
				b.add(Class{Text: text})
			}
		}
	}
}

func (b *builder) turn() {
	e := b.set.effect
	whole := b.facts(e.sites[:]...)
	subject := "the reply of " + trace.Entry{Agent: e.agent, Session: e.session}.Conversation()
	contracts := b.contracts()
	if len(contracts) == 0 {
		b.freeText(whole, subject, cmp.Or(e.session, e.agent)+" reply", b.add)
	} else {
		b.parsedText(whole, contracts, subject, b.add)
	}
	b.extras(func(conversation string) bool { return check.Matches(conversation, e.agent, e.session) })
	if b.catalog.level == All {
		b.add(Class{Kind: Failure, Label: "turn fails"})
	}
}

// comparedText reports every comparison of text that no schema describes. The
// constants are still tried, but an agent that means one may not say just that.
func (b *builder) comparedText(u usage, subject string) {
	for _, c := range u.constants() {
		if text, ok := c.value.(string); ok && text != "" {
			b.gap(c.pos, "this depends on %s, which is free text", subject)
		}
	}
}

// freeText offers the classes of text that no schema describes.
func (b *builder) freeText(u usage, subject, name string, add func(Class)) {
	b.comparedText(u, subject)
	g := generator{builder: b, schema: b.catalog.compile(`{"type":"string"}`), subject: subject, owner: fmt.Sprint(b.set.effect.pos, name), name: name}
	for _, v := range g.domain(g.schema.Value(), u, place{}) {
		add(Class{Text: value.String(v)})
	}
	if b.catalog.level == All && !b.catalog.leavesEmptyToBlank(u) {
		add(Class{Kind: Sparse, Label: "empty " + name[strings.LastIndexByte(name, ' ')+1:]})
	}
}

func (b *builder) parsedText(whole usage, contracts []contract, subject string, add func(Class)) {
	u := whole
	var schemas []*schema.Schema
	for _, c := range contracts {
		u.parts = append(slices.Clip(u.parts), b.facts(c.site).parts...)
		if !slices.ContainsFunc(schemas, func(s *schema.Schema) bool { return s.JSON() == c.schema.JSON() }) {
			schemas = append(schemas, c.schema)
		}
	}
	b.comparedText(whole, subject)
	for _, pos := range slices.Concat(whole.steering(), whole.field(origin.Length).workflowUses()) {
		b.gap(pos, "this depends on the text of %s, and not only on what is parsed from it", subject)
	}
	for _, s := range slices.Concat(schemas, b.together(schemas)) {
		g := generator{builder: b, schema: s, subject: subject, owner: s.JSON(), name: "reply", optional: !slices.Contains(schemas, s)}
		g.classes(u, func(kind Kind, v value.Value, label string) {
			add(Class{Kind: kind, Text: b.catalog.padded(value.JSON(v)), Label: label})
		})
	}
	for _, c := range whole.constants() {
		if text, ok := c.value.(string); ok && text != "" {
			add(Class{Kind: Unusable, Text: text})
		}
	}
	if b.catalog.level != Valid {
		add(Class{Kind: Unusable, Text: "This is not JSON.", Label: "not JSON"})
	}
	if b.catalog.level == All {
		add(Class{Kind: Unusable, Label: "empty reply"})
	}
}

// together returns a schema for the replies that meet several schemas at once.
func (b *builder) together(schemas []*schema.Schema) []*schema.Schema {
	if len(schemas) < 2 {
		return nil
	}
	all := value.NewArray()
	for _, s := range schemas {
		all.Items = append(all.Items, s.Resolve(s.Value()))
	}
	both, err := schema.Compile(value.ObjectOf("allOf", all))
	if err != nil || len(schemas) > 2 {
		b.gap(b.set.effect.pos, "this reply is parsed with %d schemas, and not every mix of them is tried", len(schemas))
	}
	if err != nil {
		return nil
	}
	return []*schema.Schema{both}
}

func (b *builder) question() {
	e := b.set.effect
	if s := b.catalog.compile(e.schema); s != nil {
		g := generator{builder: b, schema: s, subject: "the person's answer", owner: e.schema, name: "answer"}
		g.classes(b.facts(e.sites[:]...), func(kind Kind, v value.Value, label string) {
			b.add(Class{Kind: kind, Text: value.JSON(v), Label: label})
		})
	} else {
		b.gap(e.pos, "this question has no schema from which to make answers")
	}
	b.extras(func(conversation string) bool { return conversation == check.Person })
	if b.catalog.level == All {
		b.add(Class{Kind: Silence, Label: "no answer"})
	}
}
