// Package ci writes results in the formats that CI services read.
package ci

import (
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a suite for each group of items. Only what held is a pass: what
// leaves a proof incomplete is an error, and what shows nothing is skipped. place is
// as for [Annotations].
func JUnit(items []verdict.Item, place func(file string) string) ([]byte, error) {
	root, suites := junitRoot{junitCounts: junitCounts{Name: "rehearse"}}, map[verdict.Group]*junitSuite{}
	names := caseNames(items)
	for i, item := range items {
		suite := suites[item.Group]
		if suite == nil {
			suite = &junitSuite{junitCounts: junitCounts{Name: string(item.Group)}}
			suites[item.Group], root.Suites = suite, append(root.Suites, suite)
		}
		suite.Cases = append(suite.Cases, newCase(item, names[i], place))
		suite.add(item.State)
		root.add(item.State)
	}
	text, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}

// caseNames gives no two items of a group the same name: GitLab, for one, keeps only
// the last of those. A name comes from its item alone wherever it can, so that it
// is the same in the next run and differs from those of other shards.
func caseNames(items []verdict.Item) []string {
	type key struct {
		group verdict.Group
		name  string
	}
	names, repeats := make([]string, len(items)), map[key]int{}
	for i, item := range items {
		first := key{item.Group, caseName(item)}
		k := first
		for repeats[k] > 0 {
			repeats[first]++
			k.name = fmt.Sprintf("%s (%d)", first.name, repeats[first])
		}
		names[i], repeats[k] = k.name, 1
	}
	return names
}

func caseName(item verdict.Item) string {
	const limit = 100
	variant := words.OneLine(item.Variant)
	if len(variant) > limit {
		variant = words.Clip(variant, limit, fmt.Sprintf("... %08x", crc32.ChecksumIEEE([]byte(item.Variant))))
	}
	if variant == "" {
		return source.Printable(item.Name)
	}
	return source.Printable(item.Name + ": " + variant)
}

// newCase spells out control characters, which XML cannot hold even as references.
func newCase(item verdict.Item, name string, place func(file string) string) junitCase {
	c := junitCase{Name: name, Class: "rehearse." + string(item.Group), Line: item.Pos.Line}
	if item.Pos.File != "" {
		c.File = source.Printable(place(item.Pos.File))
	}
	message := &junitMessage{source.Printable(item.Result), source.Printable(strings.TrimSpace(item.Detail + "\n" + item.Next))}
	switch item.State {
	case verdict.Failed:
		c.Failure = message
	case verdict.Incomplete:
		c.Error = message
	case verdict.Noted, verdict.Unscored:
		c.Skipped = message
	case verdict.Passed:
		if item.Bounded() {
			c.Output = strings.TrimSpace(message.Message + "\n" + message.Text)
		}
	}
	return c
}

func (c *junitCounts) add(state verdict.State) {
	switch c.Tests++; state {
	case verdict.Failed:
		c.Failures++
	case verdict.Incomplete:
		c.Errors++
	case verdict.Noted, verdict.Unscored:
		c.Skipped++
	}
}
