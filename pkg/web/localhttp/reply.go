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

// answer runs the handler, until it ends or has more than a short reply.
func answer(w *worker, request *http.Request, exchange *fasthttp.RequestCtx) {
	w.request, w.writer = request, writer{header: http.Header{}, exchange: exchange}
	switch w.proceed() {
	case finished:
		w.release()
	case aborted:
		w.release()
		connOf(exchange).CutOff()
	case paused:
		length := -1 // in chunks
		if w.writer.header["Content-Length"] != nil {
			length = exchange.Response.Header.ContentLength()
		}
		exchange.SetBodyStream(&longReply{worker: w, start: bytes.Clone(exchange.Response.Body())}, length)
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
				w.exchange.SetUserValue("long header", longHeader{&w.exchange.Response})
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

// longHeader does for a reply what forgetRequest does. fasthttp closes it once the reply is sent.
type longHeader struct{ reply *fasthttp.Response }

func (h longHeader) Close() error {
	h.reply.Header = fasthttp.ResponseHeader{}
	return nil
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
