package scenario

import (
	"strings"
	"sync"

	"github.com/rehearse/rehearse/providers"
)

// A Capture keeps what commands print, up to [providers.MaxText]. It is safe for
// concurrent use, since daemons print while a run goes on.
type Capture struct {
	mu   sync.Mutex
	text strings.Builder
}

func (c *Capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text.Write(p[:min(len(p), providers.MaxText-c.text.Len())])
	return len(p), nil
}

func (c *Capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String()
}
