package eval

import (
	"sync"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A schemaCache remembers compiled schemas by their text, up to a size.
type schemaCache struct {
	mu       sync.RWMutex
	compiled map[schemaKey]*schema.Schema
	size     int
}

// A schemaKey is a schema's text, and the pointer of a constraint to leave out.
type schemaKey struct {
	text, without string
	defaults      bool // it is compiled to fill in defaults
}

const maxSchemaCacheSize = 4 << 20

// compile returns the schema of some props, or of a returned value.
func (c *schemaCache) compile(v value.Value) (*schema.Schema, error) {
	return c.get(schemaKey{text: value.JSON(v), defaults: true}, func() (*schema.Schema, error) { return schema.CompileWithDefaults(v) })
}

func (c *schemaCache) get(key schemaKey, build func() (*schema.Schema, error)) (*schema.Schema, error) {
	c.mu.RLock()
	compiled := c.compiled[key]
	c.mu.RUnlock()
	if compiled != nil {
		return compiled, nil
	}
	compiled, err := build()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if first := c.compiled[key]; first != nil {
		return first, nil
	}
	if c.size += len(key.text); c.compiled == nil || c.size > maxSchemaCacheSize {
		c.compiled, c.size = map[schemaKey]*schema.Schema{}, len(key.text)
	}
	c.compiled[key] = compiled
	return compiled, nil
}
