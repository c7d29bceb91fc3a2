package cli

import "testing"

func TestAFileThatIsNoTextPassesNowhere(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-16 with no mark": "<\x00H\x00i\x00 \x00/\x00>\x00\r\x00\n\x00",
		"UTF-32":              "\xFF\xFE\x00\x00H\x00\x00\x00",
		"an archive":          "PK\x03\x04\x14\x00\x00\x00",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.Write("flows/Odd.md", data)
			s.Write("flows/calls.md", "<Odd />\n")
			s.Write("odd.test.md", data)
			for _, line := range []string{"lint", "explain", "explore", "run"} {
				s.run(line+" flows/Odd.md", exitFailed, "NUL character")
				s.run(line+" flows/calls.md", exitFailed, "NUL character")
			}
			s.run("test odd.test.md", exitFailed, "NUL character")
		})
	}
}

func TestAnAssertionThatIsNoTagFailsItsSuite(t *testing.T) {
	s := newSession(t)
	for text, status := range map[string]int{
		`<assert expr={false} />`:                   exitFailed,
		`<assertEquals actual="1" expected="2" />`:  exitFailed,
		`< Assert expr={false} />`:                  exitFailed,
		"`<assert expr={false} />`":                 exitOK,
		`<assert test="@id">An XML schema</assert>`: exitOK,
	} {
		s.Write("a.test.md", "<Test name=\"t\">\n<Assert expr={true} />\n"+text+"\n</Test>\n")
		if status == exitOK {
			s.run("test a.test.md", status)
		} else {
			s.run("test a.test.md", status, "a.test.md:3:1: this assertion does not run")
		}
	}
}
