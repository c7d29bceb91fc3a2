package live

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/providers"
)

// fullDisk matches how systems word a lack of room. An agent's error reaches us
// only as text, so words are all that there is to go by.
var fullDisk = regexp.MustCompile(`(?i)\b(ENOSPC|EDQUOT)\b|no space left on device|dis[ck] quota exceeded|not enough space on the disk|disk is full`)

func lacksRoom(err error) bool { return err != nil && fullDisk.MatchString(err.Error()) }

// agentLacksRoom reports whether a full disk may be why a turn failed: the agent
// says so, or the disk of its private folder takes no more.
func (s *Store) agentLacksRoom(failure error) bool {
	if lacksRoom(failure) {
		return true
	}
	const room = 64 << 10
	filler := make([]byte, room)
	_, _ = rand.Read(filler) // it cannot fail; zeros could be compressed away
	probe := filepath.Join(string(s.Root), ".room-"+rand.Text())
	defer func() { _ = os.Remove(probe) }()
	return lacksRoom(atomicfile.Create(probe, filler, 0o600))
}

// turnWithoutRoom stops a run and does not fail it. A turn that was sent may have
// had effects, so it stays unresolved.
func turnWithoutRoom(failure error) error {
	halt := haltForRoom(failure)
	if errors.Is(failure, acp.ErrNotStarted) {
		return halt
	}
	return &journal.NoResult{Halt: halt}
}

// haltIfFull is for an effect that happens whole or not at all, and so can simply be done again.
func haltIfFull(err error) error {
	if lacksRoom(err) {
		return haltForRoom(err)
	}
	return err
}

func haltForRoom(cause error) *providers.Halt {
	return &providers.Halt{Err: fmt.Errorf("the disk is full, so the run stops here; make room first: %w", cause)}
}
