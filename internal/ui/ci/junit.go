// Package ci writes results in the formats that CI services read.
package ci

import (
	"encoding/xml"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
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
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a suite for each group of items. Only what held is a pass: what
// leaves a proof incomplete is an error, and what shows nothing is skipped.
func JUnit(items []verdict.Item) ([]byte, error) {
	root, suites := junitRoot{junitCounts: junitCounts{Name: "rehearse"}}, map[verdict.Group]*junitSuite{}
	for _, item := range items {
		suite := suites[item.Group]
		if suite == nil {
			suite = &junitSuite{junitCounts: junitCounts{Name: string(item.Group)}}
			suites[item.Group], root.Suites = suite, append(root.Suites, suite)
		}
		suite.Cases = append(suite.Cases, newCase(item))
		suite.add(item.State)
		root.add(item.State)
	}
	text, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}

// newCase spells out control characters, which XML cannot hold even as references.
func newCase(item verdict.Item) junitCase {
	c := junitCase{Name: source.Printable(item.Name), Class: "rehearse." + string(item.Group), File: source.Printable(item.Pos.File), Line: item.Pos.Line}
	message := &junitMessage{source.Printable(item.Result), source.Printable(strings.TrimSpace(item.Detail + "\n" + item.Next))}
	switch item.State {
	case verdict.Failed:
		c.Failure = message
	case verdict.Incomplete:
		c.Error = message
	case verdict.Noted, verdict.Unscored:
		c.Skipped = message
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
