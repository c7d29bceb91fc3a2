package cli

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A progress is a bar on standard error. Where that is no terminal it is nil,
// and its methods do nothing. They are safe for concurrent use.
type progress struct {
	display *mpb.Progress
	bar     *mpb.Bar
	once    sync.Once
}

// startProgress shows a bar until stop is called. With a total of zero it only
// counts. Print nothing else meanwhile.
func (a *app) startProgress(label string, total int) *progress {
	if !a.stderr.terminal || a.getenv("TERM") == "dumb" {
		return nil
	}
	display := mpb.New(mpb.WithOutput(a.env.Stderr), mpb.WithWidth(40))
	count := decor.Any(func(s decor.Statistics) string { return progressCount(s.Current, s.Total) })
	bar := display.AddBar(0, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(source.Printable(label)+" ")), mpb.AppendDecorators(count))
	p := &progress{display: display, bar: bar}
	p.set(0, total)
	return p
}

func progressCount(done, total int64) string {
	if total <= 0 {
		return strconv.FormatInt(done, 10)
	}
	return fmt.Sprintf("%d/%d, %d left", done, total, total-done)
}

// set says how much of the work is done.
func (p *progress) set(done, total int) {
	if p != nil {
		p.bar.SetTotal(int64(total), false)
		p.bar.SetCurrent(int64(done))
	}
}

// stop erases the bar.
func (p *progress) stop() {
	if p != nil {
		p.once.Do(func() {
			p.bar.Abort(true)
			p.display.Wait()
		})
	}
}
