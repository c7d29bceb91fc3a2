package workflow

import (
	"maps"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
)

// Contracts remembers the schemas with which runs have validated replies and
// answers. A step graph notes those of its steps as it loads. It is safe for
// concurrent use, and a nil one remembers nothing.
type Contracts struct {
	// Noted, if set, hears of each note as it is made.
	Noted func(*schema.Schema)

	mu sync.Mutex
	at map[source.Pos]map[string]*schema.Schema // by their JSON
}

// Note records that the node at pos validates with a schema.
func (c *Contracts) Note(pos source.Pos, s *schema.Schema) {
	if c == nil {
		return
	}
	if c.Noted != nil {
		c.Noted(s)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.at == nil {
		c.at = map[source.Pos]map[string]*schema.Schema{}
	}
	if c.at[pos] == nil {
		c.at[pos] = map[string]*schema.Schema{}
	}
	c.at[pos][s.JSON()] = s
}

// At returns the schemas noted for one node, in a fixed order.
func (c *Contracts) At(pos source.Pos) (schemas []*schema.Schema) {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, text := range slices.Sorted(maps.Keys(c.at[pos])) {
		schemas = append(schemas, c.at[pos][text])
	}
	return schemas
}
