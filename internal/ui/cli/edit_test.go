package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestEditServesANewGraphUntilItIsStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	env := Env{Args: []string{"edit", "new.flow.yaml", "--state-root", t.TempDir()}, Stdout: stdout, Stderr: io.Discard, Dir: t.TempDir()}
	status := make(chan int, 1)
	go func() {
		status <- Main(ctx, env)
		_ = stdout.Close()
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(line))
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.Get(address.String())
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if policy := response.Header.Get("Content-Security-Policy"); response.StatusCode != http.StatusOK || !strings.Contains(policy, "default-src 'none'") {
		t.Errorf("status %d, policy %q", response.StatusCode, policy)
	}

	var stderr strings.Builder
	second := Env{Args: []string{"edit", "new.flow.yaml", "--port", address.Port()}, Stdout: io.Discard, Stderr: &stderr, Dir: env.Dir}
	if got := Main(ctx, second); got != exitUsage || !strings.Contains(stderr.String(), "choose another --port") {
		t.Errorf("on an occupied port: status %d, %q", got, stderr.String())
	}
	if stop(); <-status != exitOK {
		t.Error("stopping the editor is a failure")
	}
}
