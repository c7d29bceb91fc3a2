// Package memory tells how much the process may allocate.
package memory

import "sync"

var room = sync.OnceValues(measure)

// Room returns how many bytes of address space were left when it was first asked,
// and false if there is no cap on that. Go reserves some 700 MiB for its own tables,
// so a cap that sounds generous leaves little, and passing it kills the process.
func Room() (bytes int64, capped bool) { return room() }
