// Package localhttp serves a net/http handler on a socket, as lambdahttp does on Lambda.
//
// The server is fasthttp's. net/http's starts a goroutine for each request, only to learn whether the
// client has left, and that costs more than a redirect's own work.
// So here, as on Lambda, a handler runs to its end without a client, unless it writes a long reply.
package localhttp

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/seq62/seq62/pkg/web/connlimit"
)

const maxHeaderBytes = 32 << 10

// Server answers the connections of one listener.
type Server struct{ Listener *connlimit.Listener }

// New returns a server that keeps those limits.
func New(listener net.Listener, limits connlimit.Limits) Server {
	return Server{limits.Listen(&awakeListener{Listener: listener})}
}

// Serve answers requests until ctx ends. It gives those under way some time to finish, and then cuts them off.
func (s Server) Serve(ctx context.Context, handler http.Handler, toFinish time.Duration) error {
	listener, workers := s.Listener, &workers{handler: handler}
	defer workers.stop()
	defer listener.CutOffAll() // such as a backup that outlasts the stop, and so its scan
	server := &fasthttp.Server{
		Handler: func(exchange *fasthttp.RequestCtx) {
			if listener.Crowded() { // busy connections never grow old, so they must take turns
				exchange.SetConnectionClose()
			}
			// With a deadline, even none, fasthttp sends a reply at once, and not with that to the next request.
			_ = exchange.SetWriteDeadline(time.Time{})
			request, err := copyRequest(exchange)
			forgetRequest(exchange)
			switch {
			case err != nil:
				refuse(exchange, err)
			case request.Method == http.MethodOptions && request.RequestURI == "*": // a proxy asks whether the server is there
			default:
				answer(workers.get(), request, exchange)
			}
		},
		ErrorHandler: refuse,
		ConnState: func(c net.Conn, state fasthttp.ConnState) {
			if state == fasthttp.StateIdle {
				c.(*connlimit.Conn).Rest()
			}
		},
		// fasthttp's own messages name the visitor's address, which no log may hold.
		Logger:                       slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		ReadBufferSize:               maxHeaderBytes,
		StreamRequestBody:            true,
		MaxRequestBodySize:           1, // with a stream, only how much of it must come before the handler starts
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		CloseOnShutdown:              true,
		LazyRequestTime:              true,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), toFinish)
	defer cancel()
	return errors.Join(err, server.ShutdownWithContext(ctx))
}

// refuse answers what is no whole request, and closes its connection.
func refuse(exchange *fasthttp.RequestCtx, err error) {
	forgetRequest(exchange)
	status, cause := http.StatusBadRequest, "this is not a valid HTTP request"
	if _, tooLarge := errors.AsType[*fasthttp.ErrSmallBuffer](err); tooLarge {
		status, cause = http.StatusRequestHeaderFieldsTooLarge, "the request line and headers are over the limit of 32 KiB"
	} else if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		connOf(exchange).CutOff() // with no reply, which a client could take for the answer to its next request
	}
	exchange.Error(cause+"\n", status)
	exchange.SetConnectionClose()
	connOf(exchange).SetSending(true)
}

func connOf(exchange *fasthttp.RequestCtx) *connlimit.Conn { return exchange.Conn().(*connlimit.Conn) }
