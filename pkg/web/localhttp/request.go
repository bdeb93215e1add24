package localhttp

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/valyala/fasthttp"

	"github.com/seq62/seq62/pkg/web/connlimit"
)

// copyRequest takes a request out of fasthttp's buffers, so a handler may keep any text of it.
// It leaves out the visitor's address, so that no log can hold that.
func copyRequest(exchange *fasthttp.RequestCtx) (*http.Request, error) {
	head, conn := &exchange.Request.Header, connOf(exchange)
	target := string(head.RequestURI())
	address, err := url.ParseRequestURI(target)
	if err != nil {
		return nil, err
	}
	request := http.Request{
		Method: string(head.Method()), URL: address, RequestURI: target,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Host: string(head.Host()), Header: headerOf(head), Body: http.NoBody,
	}
	if !head.IsHTTP11() {
		request.Proto, request.ProtoMinor = "HTTP/1.0", 0
	}
	if stream, length := exchange.RequestBodyStream(), int64(head.ContentLength()); stream != nil && length != 0 {
		request.Body, request.ContentLength = &body{stream: stream, left: length, conn: conn}, length
		conn.SetSending(true)
	}
	return request.WithContext(conn.Context()), nil
}

func headerOf(head *fasthttp.RequestHeader) http.Header {
	header := http.Header{}
	for name, value := range head.AllInOrder() {
		if string(name) != "Host" { // net/http keeps it in Request.Host alone
			name := string(name)
			header[name] = append(header[name], string(value))
		}
	}
	return header
}

// body reports a body that was cut short. fasthttp ends that one like a whole one.
type body struct {
	stream io.Reader
	left   int64 // negative if it comes in chunks
	conn   *connlimit.Conn
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.stream.Read(p)
	b.left -= int64(n)
	if errors.Is(err, io.EOF) {
		b.conn.SetSending(false)
		if b.left > 0 {
			err = io.ErrUnexpectedEOF
		}
	}
	return n, err
}

func (*body) Close() error { return nil }
