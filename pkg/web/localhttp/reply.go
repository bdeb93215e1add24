package localhttp

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/valyala/fasthttp"
)

// shortReply is the most that is gathered before it is sent. A longer reply goes out as it
// is written, so a download takes no memory, nor does a client that will not read.
const shortReply = 4 << 10

// answer runs the handler.
//
//  1. The handler writes into the exchange. If it ends within a short reply, fasthttp sends that.
//  2. Otherwise it pauses, and answer returns with a longReply as the body.
//  3. fasthttp sends the headers, and gives the longReply the socket. The handler goes on, to its end.
func answer(w *worker, request *http.Request, exchange *fasthttp.RequestCtx) {
	conn, chunked := connOf(exchange), request.ContentLength == inChunks
	if chunked {
		forgetHeadersLater(exchange)
	}
	w.request, w.writer = request, writer{header: http.Header{}, exchange: exchange}
	result := w.proceed()
	if chunked && conn.Sending() { // nobody knows how much is left of that body
		exchange.SetConnectionClose()
	}
	switch result {
	case finished:
		w.release()
	case aborted:
		w.release()
		conn.CutOff()
	case paused:
		sendLong(w, request, exchange)
	}
}

// What fasthttp takes in place of a body's length.
const (
	inChunks   = -1
	untilClose = -2
)

func sendLong(w *worker, request *http.Request, exchange *fasthttp.RequestCtx) {
	head, body := &exchange.Response.Header, &longReply{worker: w, start: bytes.Clone(exchange.Response.Body())}
	switch {
	case w.writer.header["Content-Length"] != nil:
		exchange.SetBodyStream(body, head.ContentLength())
	case request.ProtoAtLeast(1, 1) || request.Method == http.MethodHead:
		exchange.SetBodyStream(body, inChunks)
	default: // HTTP/1.0 has no chunks, and fasthttp would send them all the same
		conn := connOf(exchange)
		head.SetContentLength(untilClose)
		_, _ = head.WriteTo(conn)
		_, _ = body.WriteTo(conn)
		conn.CutOff()
	}
}

// writer is the http.ResponseWriter of one request.
type writer struct {
	header   http.Header
	exchange *fasthttp.RequestCtx
	fixed    bool   // the status and the headers are in the exchange
	pause    func() // returns once there is a socket
	socket   io.Writer
}

func (w *writer) Header() http.Header { return w.header }

// WriteHeader fixes the status and the headers, as it does in net/http.
func (w *writer) WriteHeader(status int) {
	if w.fixed {
		return
	}
	w.fixed = true
	w.exchange.SetStatusCode(status)
	for name, values := range w.header {
		for _, value := range values {
			w.exchange.Response.Header.Add(name, value) // which turns line breaks into spaces
			if len(value) > shortReply {
				forgetHeadersLater(w.exchange)
			}
		}
	}
}

func (w *writer) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if w.socket == nil {
		if reply := &w.exchange.Response; len(reply.Body())+len(p) <= shortReply {
			reply.AppendBody(p)
			return len(p), nil
		}
		w.pause()
	}
	return w.socket.Write(p)
}

// longReply is the body of a reply whose handler has paused. It is a fasthttp.BodyWriterTo.
type longReply struct {
	worker *worker // nil once the handler has ended
	start  []byte
}

var errAborted = errors.New("the handler broke off its reply")

// WriteTo lets the handler write the rest. If that breaks off, so does the connection.
func (r *longReply) WriteTo(socket io.Writer) (int64, error) {
	w, body := r.worker, &countingWriter{to: socket}
	r.worker, w.writer.socket = nil, body
	defer w.release()
	_, _ = body.Write(r.start) // an error comes again with the handler's own write
	if w.proceed() == aborted {
		return body.written, errAborted
	}
	return body.written, nil
}

// Close ends a handler whose reply was not wanted, as after HEAD, or could not be sent.
func (r *longReply) Close() error {
	if r.worker != nil {
		_, _ = r.WriteTo(closedSocket{})
	}
	return nil
}

func (*longReply) SupportsBodyWriteTo() bool { return true }
func (*longReply) Read([]byte) (int, error)  { return 0, errors.ErrUnsupported }

type countingWriter struct {
	to      io.Writer
	written int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.written += int64(n)
	return n, err
}

type closedSocket struct{}

func (closedSocket) Write([]byte) (int, error) { return 0, net.ErrClosed }
