package cli

import (
	"errors"
	"strings"
	"time"
)

// A duration is a flag's value, written as Go or as xmd writes one.
type duration time.Duration

func (d *duration) Set(text string) error {
	if strings.Trim(text, "0123456789") == "" {
		text += "ms"
	}
	parsed, err := time.ParseDuration(strings.Replace(text, "min", "m", 1))
	if err != nil || parsed <= 0 {
		return errors.New("a duration is like 500ms, 30s or 5min")
	}
	*d = duration(parsed)
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (*duration) Type() string { return "duration" }
