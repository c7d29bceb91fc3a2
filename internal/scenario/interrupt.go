package scenario

import "time"

// ownerVariable marks the commands that a script starts, and all that they start
// in turn, with the script's own file. testscript takes no context and does not
// say which process it waits for, so that is how an interrupt finds them.
const ownerVariable = "REHEARSE_SCENARIO"

// await waits for testscript to be done, or else ends the script with its
// context. Either way the script no longer touches the execution afterwards.
func (d *disk) await(done <-chan struct{}) {
	select {
	case <-done:
		return
	case <-d.x.ctx.Done():
	}
	d.acting.Lock()
	d.abandoned = true
	d.acting.Unlock()

	// A command may be just starting, and one that cannot be found is not waited for.
	const looks, pause = 40, 50 * time.Millisecond
	for range looks {
		found := killMarked(ownerVariable + "=" + d.script)
		select {
		case <-done:
			if !found {
				return
			}
		case <-time.After(pause):
		}
	}
}

// act lets the script touch the execution, unless it must end.
func (d *disk) act() (release func()) {
	if d.acting.Lock(); d.abandoned || d.x.ctx.Err() != nil {
		d.acting.Unlock()
		panic(scriptEnded{})
	}
	return d.acting.Unlock
}
