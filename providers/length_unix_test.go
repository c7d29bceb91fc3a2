//go:build unix

package providers_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/providers"
)

func TestALongCommandIsRefusedBeforeTheSystemDoes(t *testing.T) {
	longest := strings.Repeat("x", 128<<10-1)
	for _, c := range []struct {
		args []string
		want string
	}{
		{slices.Repeat([]string{longest}, 5), ""},
		{[]string{longest + "x"}, "an argument or script of 131072 bytes, and the limit is 131071"},
		{slices.Repeat([]string{longest}, 6), "a command line of 786445 bytes, and the limit is 786432"},
	} {
		_, err := providers.LocalShell{Dir: t.TempDir()}.Run(t.Context(), providers.Command{Args: append([]string{"/bin/sh", "-c", ":"}, c.args...)})
		if c.want == "" && err != nil || c.want != "" && (!errors.Is(err, providers.ErrLimit) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
