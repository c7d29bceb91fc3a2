package confine

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	endOfInput = 4    // Ctrl-D
	maxLine    = 4095 // the kernel drops the rest of a longer one
)

// A terminal is the program's input. On a pipe, bash's "read -p" would print no
// prompt, and a careful program would ask nothing.
type terminal struct {
	ours, theirs *os.File
}

func openTerminal() (*terminal, error) {
	ours, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	theirs, err := openOtherEnd(ours)
	if err != nil {
		return nil, errors.Join(err, unix.Close(ours))
	}
	return &terminal{os.NewFile(uintptr(ours), "terminal"), theirs}, nil
}

func openOtherEnd(fd int) (*os.File, error) {
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	// Lines pass as they are: no echo, and no character but the end of input means anything.
	modes := unix.Termios{Cflag: unix.CS8 | unix.CREAD | unix.B38400, Lflag: unix.ICANON}
	modes.Cc[unix.VEOF], modes.Cc[unix.VMIN] = endOfInput, 1
	err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetTermios(fd, unix.TCSETS, &modes),
		unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	if err != nil {
		return nil, err
	}
	name := fmt.Sprint("/dev/pts/", number)
	other, err := unix.Open(name, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(other), name), nil
}

func (t *terminal) typeLine(line string) error {
	switch {
	case len(line) > maxLine:
		return fmt.Errorf("an answer has %d bytes, and a terminal takes at most %d in a line", len(line), maxLine)
	case strings.ContainsRune(line, endOfInput):
		return errors.New("an answer holds Ctrl-D, which a terminal takes for the end of input")
	}
	return t.send(line + "\n")
}

// send returns once the text has woken whoever reads it.
func (t *terminal) send(text string) error {
	_, err := t.ours.WriteString(text)
	readable(t.theirs.Fd())
	return err
}
