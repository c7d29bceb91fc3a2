package expr

import (
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
)

func BenchmarkEval(b *testing.B) {
	for _, c := range []struct {
		name, src string
		fresh     bool
	}{
		{"native", "o.b.c && n > 2", false},
		{"goja", "list.some(x => /a/.test(x))", false},
		{"goja in a new realm", "list.some(x => /a/.test(x))", true},
	} {
		b.Run(c.name, func(b *testing.B) {
			p, err := Compile(c.src)
			if err != nil {
				b.Fatal(err)
			}
			var env Env = sampleEnv(b)
			var r Realm
			b.ReportAllocs()
			for b.Loop() {
				if c.fresh {
					r = Realm{}
				}
				if v, err := r.Eval(b.Context(), p, env, source.Pos{}); known(v) != true {
					b.Fatal(v, err)
				}
			}
		})
	}
}
