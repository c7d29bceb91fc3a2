package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/workflow/props"
)

// addCompletion tells shells how to complete a command and those under it. It
// goes by the placeholders in their help, so the two cannot disagree.
func (a *app) addCompletion(cmd *cobra.Command) {
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			return a.completer(placeholder(cmd.Use, len(args)))(cmd, args, typed)
		}
	}
	// A command that parses its own flags would hide them from completion.
	if cmd.DisableFlagParsing && a.completing() {
		cmd.DisableFlagParsing, cmd.FParseErrWhitelist.UnknownFlags = false, true
	}
	register := func(flag *pflag.Flag) {
		name, _ := pflag.UnquoteUsage(flag)
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, a.completer(name)) // it fails if the flag has its own
	}
	cmd.Flags().VisitAll(register)
	cmd.PersistentFlags().VisitAll(register)
	for _, sub := range cmd.Commands() {
		a.addCompletion(sub)
	}
}

// completing reports whether this invocation is a shell's request for completions.
func (a *app) completing() bool {
	return len(a.env.Args) > 0 && (a.env.Args[0] == cobra.ShellCompRequestCmd || a.env.Args[0] == cobra.ShellCompNoDescRequestCmd)
}

// placeholder returns the word of a usage line, such as "run DOC [name=value...]",
// that stands for the argument at an index, or "".
func placeholder(use string, index int) string {
	words := strings.Fields(use)[1:]
	if last := len(words) - 1; index > last {
		if last < 0 || !strings.Contains(words[last], "...") {
			return ""
		}
		index = last
	}
	return strings.Trim(words[index], "[].")
}

func (a *app) completer(placeholder string) cobra.CompletionFunc {
	filesEndingIn := func(extensions ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
	}
	switch strings.ToUpper(placeholder) {
	case "DOC":
		return filesEndingIn("md", "yaml", "yml")
	case "FLOW":
		return filesEndingIn("yaml", "yml")
	case "RECEIPT":
		return filesEndingIn("json")
	case "FILE", "PATH", "COMMAND":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "DIR", "FOLDER":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "RUN":
		return a.completeRun
	case "NAME=VALUE":
		return a.completeProp
	}
	return cobra.NoFileCompletions
}

// completeChoices makes a flag complete to one of some words.
func completeChoices(cmd *cobra.Command, flag string, choices ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // it exists
}

// completeRun offers runs, the newest first. As everywhere in completion, an
// error only means that there is less to offer.
func (a *app) completeRun(cmd *cobra.Command, _ []string, typed string) (runs []string, _ cobra.ShellCompDirective) {
	if store, err := a.store(cmd); err == nil {
		states, _ := store.List()
		for _, s := range states {
			if strings.HasPrefix(s.ID, typed) && (cmd.Name() != "resume" || !s.Ended) {
				runs = append(runs, cobra.CompletionWithDesc(s.ID, source.Printable(fmt.Sprintf("%s, %s", s.Status, a.rel(s.Document)))))
			}
		}
	}
	return runs, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// completeProp offers the props of the document, args[0], that are not yet given.
func (a *app) completeProp(_ *cobra.Command, args []string, typed string) (words []string, _ cobra.ShellCompDirective) {
	for _, name := range a.propNames(args[0]) {
		word := source.Printable(name) + "="
		given := slices.ContainsFunc(args[1:], func(arg string) bool { return strings.HasPrefix(arg, word) })
		if strings.HasPrefix(word, typed) && !given {
			words = append(words, word)
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func (a *app) propNames(document string) []string {
	p, name, err := a.document(document)
	if err != nil {
		return nil
	}
	w, err := lang.New().Load(p.Sources(), name)
	if err != nil {
		return nil
	}
	return props.Names(w.Props())
}
