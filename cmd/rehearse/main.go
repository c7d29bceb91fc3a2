// Command rehearse proves that an agent workflow does what its author claims,
// with no model call.
package main

import (
	"os"
	"time"

	"github.com/rehearse/rehearse/internal/ui/cli"
)

func main() {
	// JavaScript's Date reads the process's zone, and must agree on every machine.
	time.Local = time.UTC
	os.Exit(cli.Process())
}
