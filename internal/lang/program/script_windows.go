package program

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

const scriptEnding = ".cmd"

func script(command ...string) string {
	return `@"` + strings.ReplaceAll(strings.Join(command, `" "`), "%", "%%") + "\" %*\r\n"
}

const refusalScript = "@" + refusal + " \"%~n0\"\r\n"

func isRunnable(info fs.FileInfo) bool {
	return !info.IsDir() && slices.Contains([]string{".exe", ".com", ".cmd", ".bat"}, strings.ToLower(filepath.Ext(info.Name())))
}

func withoutForks(_ fs.FileMode, write func() error) error { return write() }
