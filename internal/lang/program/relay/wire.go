package relay

import (
	"errors"
	"io"
	"strconv"
)

// A Start is a command that has been started.
type Start struct {
	Args []string // with the name
	Dir  string
	// Piped is set if the input comes from a pipe, whose writer can be expected to close it.
	Piped bool
}

// A Result is how a command ends.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
	Files          map[string]string // to be written first
	// LeaveInput puts the input back for its next reader. Nobody knows whether the
	// real command reads it, and in a "while read" loop it holds the rounds to come.
	LeaveInput bool
}

func (s Start) send(w io.Writer) error {
	return send(w, append([]string{s.Dir, strconv.FormatBool(s.Piped)}, s.Args...)...)
}

// ReceiveStart reads the first thing that a relay sends.
func ReceiveStart(r io.Reader) (Start, error) {
	fields, err := receive(r, 3)
	if err != nil {
		return Start{}, err
	}
	return Start{Dir: fields[0], Piped: fields[1] == "true", Args: fields[2:]}, nil
}

// ReceiveInput reads the next part of a command's input, which is empty at its end.
func ReceiveInput(r io.Reader) (string, error) {
	fields, err := receive(r, 1)
	if err != nil {
		return "", err
	}
	return fields[0], nil
}

// Send has a relay end so.
func (r Result) Send(w io.Writer) error {
	fields := []string{r.Stdout, r.Stderr, strconv.Itoa(r.ExitCode), strconv.FormatBool(r.LeaveInput)}
	for name, text := range r.Files {
		fields = append(fields, name, text)
	}
	return send(w, fields...)
}

func receiveResult(r io.Reader) (Result, error) {
	fields, err := receive(r, 4)
	if err != nil {
		return Result{}, err
	}
	result := Result{Stdout: fields[0], Stderr: fields[1], LeaveInput: fields[3] == "true", Files: map[string]string{}}
	for files := fields[4:]; len(files) > 1; files = files[2:] {
		result.Files[files[0]] = files[1]
	}
	result.ExitCode, err = strconv.Atoi(fields[2])
	return result, err
}

// send writes a message: the number of its fields, then the length and the bytes of each.
func send(w io.Writer, fields ...string) error {
	message := appendNumber(nil, len(fields))
	for _, field := range fields {
		message = append(appendNumber(message, len(field)), field...)
	}
	_, err := w.Write(message)
	return err
}

func receive(r io.Reader, atLeast int) (fields []string, err error) {
	count, err := readNumber(r)
	if err != nil {
		return nil, err
	}
	for range count {
		length, err := readNumber(r)
		if err != nil {
			return nil, err
		}
		field, err := io.ReadAll(io.LimitReader(r, length))
		if int64(len(field)) < length {
			return nil, errors.Join(io.ErrUnexpectedEOF, err)
		}
		fields = append(fields, string(field))
	}
	if len(fields) < atLeast {
		return nil, errors.New("a message has too few fields")
	}
	return fields, nil
}

func appendNumber(to []byte, n int) []byte {
	return append(to, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}

func readNumber(r io.Reader) (int64, error) {
	var b [4]byte
	_, err := io.ReadFull(r, b[:])
	return int64(b[0])<<24 | int64(b[1])<<16 | int64(b[2])<<8 | int64(b[3]), err
}
