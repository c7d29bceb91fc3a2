package authority

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rehearse/rehearse/trace"
)

func leaks(dir, prompt string) bool {
	return New(dir).Check(&trace.Entry{Kind: trace.Turn, Request: prompt}) != nil
}

func TestAPathIsFoundInEveryEncoding(t *testing.T) {
	for dir, prompts := range map[string][]string{
		"/home/zoé/my work 😀": {
			"see /home/zoé/my work 😀/a.go", `"\/home\/zoé\/my work 😀"`, `/home/zo\u00e9/my work \ud83d\uDE00`,
			"file:///home/zo%C3%A9/my%20work%20%F0%9F%98%80", "%2Fhome%2Fzo%c3%a9%2Fmy%20work%20%F0%9F%98%80",
			`"{\"u\":\"file:\\/\\/\\/home\\/zo%C3%A9\\/my%20work%20😀\"}"`, "planner/home/zoé/my work 😀x",
		},
		`C:\Users\new\temp`: {`C:\Users\new\temp`, `"C:\\Users\\new\\temp"`, "file:///C:/Users/new/temp/a"},
		"/srv/50%25/x":      {"/srv/50%25/x", "file:///srv/50%2525/x", `\/srv\/50%25\/x`},
		"/app":              {"/app", "Look in /app.", "/app/main.go", "file:///app", `"one\n/app"`, "(/app)", "/apple and /app"},
	} {
		for _, prompt := range prompts {
			if !leaks(dir, prompt) {
				t.Errorf("%s is not found in %s", dir, prompt)
			}
		}
	}
}

func TestAWindowsPathIsFoundInEverySpelling(t *testing.T) {
	for dir, prompts := range map[string][]string{
		`C:\Users\Zoé\new work`: {
			`c:\Users\Zoé\new work`, `C:\USERS\ZOÉ\NEW WORK\A.GO`, `C:\Users/Zoé\new work`, `\\?\C:\Users\Zoé\new work`,
			`"c:\\users\\zo\u00e9\\new work"`, `"{\"d\":\"C:\\\\Users\\\\Zoé\\\\new work\"}"`, "İ\xff c:/users/zoé/new work",
			"file:///c%3A/Users/Zo%C3%A9/new%20work", "C%3A%5CUsers%5CZo%C3%A9%5Cnew%20work",
			"/c/Users/Zoé/new work", "/mnt/c/Users/Zoé/new work", "/cygdrive/c/Users/Zoé/new work",
		},
		`\\Server\share\work`: {`\\server\share\work`, `"\\\\SERVER\\share\\work"`, "file://server/share/work"},
		`D:\app`:              {`in d:\App.`, "file:///d:/app/a", "/d/app"},
	} {
		for _, prompt := range prompts {
			if !leaks(dir, prompt) {
				t.Errorf("%s is not found in %s", dir, prompt)
			}
		}
	}
}

func TestAShortRootRaisesNoFalseAlarm(t *testing.T) {
	for dir, prompts := range map[string][]string{
		`D:\app`:     {`D:\apple`, `C:\app`, "src/d/app", "/app"},
		`D:\`:        {"and/or", "/d/e", "Plan D: wait"},
		`D:\Zoé\app`: {`D:\Zoë\app`},
		"/srv/work":  {"/srv/Work", `\srv\work`},
		"/":          {"and/or", "src/main.go", "a / b"},
		"/app":       {"src/app/main.go", "/apple", "./app", "https://app.example", "/app.js", "/app-old", "</app>", "**/app", `100% \ app`},
	} {
		for _, prompt := range prompts {
			if leaks(dir, prompt) {
				t.Errorf("%s is found in %s", dir, prompt)
			}
		}
	}
}

func TestWhatASymlinkResolvesToIsKeptToo(t *testing.T) {
	target, err := filepath.EvalSymlinks(t.TempDir())
	link := filepath.Join(t.TempDir(), "link")
	if err != nil || os.Symlink(target, link) != nil {
		t.Skip("no symlinks here")
	}
	if !leaks(link, target) || !leaks(link, link) {
		t.Error("one of the two paths is not found")
	}
}

func TestOnlyWhatFacesAnAgentCounts(t *testing.T) {
	guard := New("/srv/work", `C:\srv\work`)
	for _, e := range []trace.Entry{
		{Kind: trace.Turn, Response: "/srv/work"},
		{Kind: trace.Question, Request: "/srv/work"},
		{Kind: trace.Command, Request: "ls /srv/work"},
	} {
		if err := guard.Check(&e); err != nil {
			t.Errorf("%s: %v", e.Kind, err)
		}
	}
	clean := &trace.Entry{Kind: trace.Turn, Agent: "a", Request: `Plan "this"\n, 100%.`}
	if allocs := testing.AllocsPerRun(10, func() { _ = guard.Check(clean) }); allocs > 0 {
		t.Errorf("a clean entry takes %v allocations", allocs)
	}
}
