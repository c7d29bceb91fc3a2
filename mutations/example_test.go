package mutations_test

import (
	"context"
	"fmt"
	"log"
	"regexp"

	"github.com/rehearse/rehearse/mutations"
)

// The project declares one control, which opens the gate before shipping.
func ExampleControls() {
	controls, err := mutations.Controls(context.Background(), "testdata/review", mutations.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range controls {
		fmt.Printf("%s %s: it fails %s in %s\n", c.Name, c.Verdict, c.Check, c.Scenario)
	}
	// Output: open-the-gate holds: it fails not-shipped in rejected
}

// The project's one scenario rejects the change, so nothing shows that an approval ships it.
func ExampleMutants() {
	onGate := regexp.MustCompile(`^review\.md:3:`)
	report, err := mutations.Mutants(context.Background(), "testdata/review", mutations.Options{Match: onGate})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range report.Mutants {
		fmt.Printf("%s: %s  ->  %s\n", m.Outcome, m.Original, m.Replacement)
	}
	// Output:
	// caught: approved  ->  true
	// missed: approved  ->  false
	// caught: approved  ->  !approved
}
