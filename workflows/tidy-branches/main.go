// Command tidy-branches deletes the git branches that nobody needs any more. One
// model call picks the candidates, an agent with tools looks into them, and a
// person approves each deletion.
//
// It knows nothing of rehearse. With OPENAI_API_KEY set, it works on the
// repository in which it is started.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/openai/openai-go/v3"
)

const model = "gpt-5-mini"

func main() {
	base := flag.String("base", "main", "the branch into which work is merged")
	flag.Parse()
	if err := tidy(context.Background(), *base); err != nil {
		fmt.Fprintln(os.Stderr, "tidy-branches:", err)
		os.Exit(1)
	}
}

func tidy(ctx context.Context, base string) error {
	client := openai.NewClient()
	branches, err := git(ctx, "for-each-ref", "--format=%(refname:short) %(committerdate:short) %(subject)", "refs/heads")
	if err != nil {
		return err
	}
	stale, err := pickStale(ctx, &client, base, branches)
	if err != nil {
		return err
	}
	if len(stale) == 0 {
		fmt.Println("Nothing to tidy.")
		return nil
	}
	j := &janitor{client: &client, base: base, stale: stale, answers: bufio.NewScanner(os.Stdin)}
	summary, err := j.work(ctx)
	if err == nil {
		fmt.Println(summary)
	}
	// This line comes from what was done, whatever the model says.
	fmt.Printf("Deleted: [%s]\n", strings.Join(j.deleted, " "))
	return err
}
