package program

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"

	"github.com/rehearse/rehearse/internal/lang/program/relay"
)

// connectionKey finds, in a request's context, the number of its connection.
type connectionKey struct{}

// serve answers the program's connections until stop is called.
func (r *run) serve() (stop func()) {
	var active sync.Map // the connections with a request in hand
	accepted := 0
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path == relay.Route {
				r.receiveCommand(w)
			} else {
				r.standIn.ServeHTTP(w, request)
			}
		}),
		ConnContext: func(ctx context.Context, _ net.Conn) context.Context {
			accepted++
			return context.WithValue(ctx, connectionKey{}, accepted)
		},
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateActive {
				active.Store(conn, true)
				r.box.Work(+1)
			} else if _, was := active.LoadAndDelete(conn); was {
				r.box.Work(-1)
			}
		},
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = server.Serve(r.box.Listener) }()
	return func() { _ = server.Close() }
}
