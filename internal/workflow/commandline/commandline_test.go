package commandline_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
)

// filled puts a reply in place of each §.
func filled(text, reply string) sym.Value {
	var b sym.Builder
	for i, own := range strings.Split(text, "§") {
		if i > 0 {
			b.Write(sym.Quote(reply, sym.Reply))
		}
		b.WriteString(own)
	}
	return b.Text()
}

func line(reply string, args ...string) (l commandline.Line) {
	for _, arg := range args {
		l.Args = append(l.Args, filled(arg, reply))
	}
	return l
}

func TestScripts(t *testing.T) {
	const code = "a[$(touch ran)]"
	for _, c := range []struct{ script, safe, unsafe string }{
		{`echo §`, "v1.2", "a b"},
		{`echo "§"`, "It doesn't build; (sorry)", "`touch ran`"},
		{`echo '§'`, code, "it's"},
		{`echo § >f; echo §>f`, "a", "2"},
		{`echo {a,§}`, "b", "b,c"},
		{"true # §", "it's", "a\ntouch ran"},
		{"cat <<'E'\n§\nE", code, "a\nE\ntouch ran"},
		{"cat <<E\nE§\nEE\nE", "x", code},
		{"cat <<END\nE§\nEND", "x", "ND"},
		{`eval "echo '§'"`, "a; b", "'"},
		{`eval 'echo §'`, "a", "a; b"},
		{`env -u X A=1 bash -lc 'echo §'`, "a", "a; b"},
		{`docker run x sh -ec 'echo §'`, "a", "a; b"},
		{`trap 'echo §' EXIT`, "a", "a; b"},
		{"bash <<'E'\necho §\nE", "a", "a; b"},
		{"python3 - <<'E'\nprint('§')\nE", "a", "');x('"},
		{`x='§'; python3 -c "print('$x')"`, "a", "a b"},
		{`python3 -c 'print(1)' '§'; sed 's/a/§/'`, "b", "b/e"},
		{`echo $((§ + 1))`, "41", "x"},
		{`x='§'; echo $((x))`, "41", code},
		{`f() { echo $(($1)); }; f '§'`, "41", code},
		{`for i in 1 2; do ((y)); y=$x; x='§'; done`, "41", code},
		{`[[ '§' -eq 1 ]]`, "1", code},
		{`declare -i n; n='§'`, "1", code},
		{`read x <<< '§'; echo ${a[x]}`, "1", code},
		{`x=abc; echo ${x:§}`, "1", "y"},
		{`printf '§'`, "a b", "%s"},
		{`x='§'; i=$((i+1)); echo "$x" ${#x} | wc`, code, "'"},
		{`sh -c 'echo "$1"' sh '§'`, code, "'"},
		{`§`, "", "reboot"},
		{`timeout 5 '§'`, "", "reboot"},
		{`x='§'; $x`, "", "reboot"},
		{`x='§'; eval "echo $x"`, "", "a"},
		{`echo '§' | sh`, "", "reboot"},
		{`echo '§' | xargs -I{} sh -c 'echo {}'`, "", "a"},
		{`source <(echo '§')`, "", "reboot"},
		{`sh -c 'eval "$1"' sh '§'`, "", "reboot"},
		{`x='§'; echo ${!x}`, "", code},
		{`echo $§`, "", "HOME"},
		{`echo "\§"`, "", "a"},
		{`echo '§`, "", "a"},
	} {
		if err := line(c.safe, "bash", "-c", c.script).Check(); err != nil {
			t.Errorf("%s: %v", c.script, err)
		}
		for _, text := range []string{c.unsafe, commandline.AnyText} {
			if line(text, "bash", "-c", c.script).Check() == nil {
				t.Errorf("%s takes %q", c.script, text)
			}
		}
	}
}

func TestArgumentsAndInput(t *testing.T) {
	const reply = "it's `x`"
	for _, c := range []struct {
		args, stdin string
		safe        bool
	}{
		{"git|commit|-m|§", "", true},
		{"grep|-c|§", "", true},
		{"tee|f", "§", true},
		{`sh|-c|cat; echo "$1"|sh|§`, "§", true},
		{"python3|tool.py|-c|§", "§", true},
		{"node|-e|x|--|§", "", true},
		{"/usr/bin/env|bash|-o|pipefail|-c|echo §", "", false},
		{"node|--eval=§", "", false},
		{"python3|-W|ignore|-c|§", "", false},
		{"sh", "echo §", false},
		{"python3", "§", false},
		{`sh|-c|eval "$(cat)"`, "§", false},
		{"xargs|-I|@|sh|-c|echo @", "§", false},
		{"xargs|-I@|sh|-c|echo @", "§", false},
		{"xargs|-0IX|sh|-c|echo X", "§", false},
		{"xargs|--replace=@|sh|-c|echo @", "§", false},
		{"xargs|-i|sh|-c|echo {}", "§", false},
		{"xargs|-I@|@", "§", false},
		{`xargs|-I@|sh|-c|printf %s "$1"|sh|@`, "§", true},
		{"make|-f|-", "all:\n\techo §", false},
		{"make|--file=/dev/stdin", "§", false},
		{"make|commit|MESSAGE=§", "", false},
		{"make|review", "§", true},
		{"sqlite3|notes.db|insert into t values ('§')", "", false},
		{"sqlite3|notes.db", "insert into t values ('§')", false},
		{"mysql|-u|me|-e|select '§'", "", false},
		{"psql|notes", "select '§'", false},
		{"julia|-e|print(\"§\")", "", false},
		{"npx|tsx|-e|f('§')", "", false},
		{"docker|exec|-i|box|sh", "echo §", false},
		{"uv|run|python", "print('§')", false},
		{"ssh|-p|22|host", "echo §", false},
		{"ssh|host|bash", "echo §", false},
		{"ssh|-p|22|host|cat >notes.txt", "§", true},
		{"docker|exec|-i|box|tee|notes.txt", "§", true},
		{"grep|python", "§", true},
	} {
		l := line(reply, strings.Split(c.args, "|")...)
		l.Stdin = filled(c.stdin, reply)
		if err := l.Check(); (err == nil) != c.safe {
			t.Errorf("%s < %q: %v", c.args, c.stdin, err)
		}
	}
	block := line(reply, "unheard-of", "-c", "§")
	if block.Block = true; block.Check() == nil {
		t.Error("a block in an unknown language takes free text")
	}
}

func TestACommandGetsTheExactTextOrNeverStarts(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("needs bash")
	}
	fragments := []string{
		"a", "b1", "7", "é", "-n", " ", "\t", "\n", "\r", "'", `"`, `\`, "$", "`", "$HOME", "$(touch ran)", "`touch ran`", ";touch ran;",
		"E", "\nE\n", "E)", ")", "(", "{a,b}", "}", "*", "~", "#", "!", "&", "|", ">ran", "=", ",", "%s", "\\\n", "outside0_",
	}
	random := rand.New(rand.NewPCG(17, 0))
	for _, script := range []string{ // each prints the reply between brackets, and a line end
		`printf '[%s]\n' §`, `printf '[%s]\n' "§"`, `printf '[%s]\n' '§'`, `printf '[%s]\n' $'§'`, `x=§; printf '[%s]\n' "$x"`,
		"cat <<E\n[§]\nE", "cat <<'E'\n[§]\nE", "cat <<-E\n\t[§]\n\tE", "x=$(cat <<'E'\n[§]\nE\n); printf '%s\\n' \"$x\"", `cat <<< "[§]"`,
		`printf '%s\n' "$(printf '[%s]' "§")"`, `printf '%s\n' "$(printf '[%s]' '§')"`, "printf '%s\\n' \"`printf '[%s]' '§'`\"",
		`printf '[%s]\n' "${unset:-§}"`, `cat <(printf '[%s]\n' '§')`, `eval "printf '[%s]\n' '§'"`, `sh -c 'printf "[%s]\n" "§"'`,
	} {
		dir, started, refused := t.TempDir(), 0, 0
		for try := 0; try < 2000 && started < 15; try++ {
			reply := ""
			for range 1 + random.IntN(4) {
				reply += fragments[random.IntN(len(fragments))]
			}
			l := line(reply, "bash", "-c", script)
			if l.Check() != nil {
				refused++
				continue
			}
			started++
			cmd := exec.CommandContext(t.Context(), bash, "-c", sym.Sketch(l.Args[2]))
			cmd.Dir = dir
			out, err := cmd.CombinedOutput()
			if left, _ := os.ReadDir(dir); err != nil || string(out) != "["+reply+"]\n" || len(left) > 0 {
				t.Fatalf("%s with %q printed %q and left %v: %v", script, reply, out, left, err)
			}
		}
		if started < 15 {
			t.Errorf("%s started %d times, and was refused %d times", script, started, refused)
		}
	}
}

func TestOnlyAPrintedPathMayNameTheProgram(t *testing.T) {
	for _, c := range []struct {
		program string
		from    sym.Source
		args    string
		starts  bool
	}{
		{"/usr/bin/make", sym.Output, " all", true},
		{"/usr/bin/make", sym.Reply, " all", false},
		{"/usr/bin/make", sym.Output | sym.Reply, " all", false},
		{"make", sym.Output, " all", false},
		{"/usr/bin/make all", sym.Output, "", false},
		{"/bin/sh", sym.Output, " -c 'echo §'", false},
	} {
		script := sym.Concat(sym.Quote(c.program, c.from), filled(c.args, "a; b"))
		if err := (commandline.Line{Args: []sym.Value{sym.Of("sh"), sym.Of("-c"), script}}).Check(); err == nil != c.starts {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
