package sample

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/origin"
)

// command tries each exit code that matters with each output that does.
func (b *builder) command() {
	u := b.facts(b.set.effect.sites[:]...)
	outputs, complaints := b.outputs(u.field(origin.Printed)), b.complaints(u.field("stderr"))
	for _, code := range b.exitCodes(u.field("exitCode")) {
		for _, class := range outputs {
			for _, complaint := range complaints {
				class.ExitCode, class.Stderr = code, complaint.Text
				b.add(class)
			}
		}
	}
	if b.catalog.level == All {
		b.add(Class{Kind: Failure, Label: "command crashes"})
	}
}

func (b *builder) exitCodes(u usage) (codes []int) {
	u.parts = append(u.parts, &part{constants: []constant{{value: 0.0}}}) // whether it passes always matters
	g := generator{builder: b, schema: b.catalog.compile(`{"type":"integer","minimum":0,"maximum":255}`), subject: "a command's exit code"}
	for _, v := range g.valid(u) {
		code, _ := v.(float64)
		codes = append(codes, int(code))
	}
	return codes
}

func (b *builder) outputs(u usage) (outputs []Class) {
	const subject = "a command's output"
	add := func(class Class) { outputs = append(outputs, class) }
	if contracts := b.contracts(); len(contracts) > 0 {
		b.parsedText(u, contracts, subject, add)
	} else {
		b.freeText(u, subject, "output", add)
	}
	return outputs
}

// complaints returns what a command may write to standard error: nothing, unless
// that can make a difference.
func (b *builder) complaints(u usage) []Class {
	complaints := []Class{{}}
	if !u.inert() || b.catalog.compares() {
		b.freeText(u, "a command's error output", "error output", func(class Class) {
			if !slices.ContainsFunc(complaints, func(c Class) bool { return c.Text == class.Text }) {
				complaints = append(complaints, class)
			}
		})
	}
	return complaints
}
