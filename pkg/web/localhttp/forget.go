package localhttp

import "github.com/valyala/fasthttp"

// fasthttp keeps each buffer of an exchange at the largest size that it ever had, and hands
// them on to other connections, where no limit counts them. So this file drops them.

// forgetRequest is safe while the body is still to be read: its stream keeps what it needs.
func forgetRequest(exchange *fasthttp.RequestCtx) { exchange.Request = fasthttp.Request{} }

// forgetHeadersLater is for headers that are needed until the reply is sent: a long one of
// the reply, or those that follow a body in chunks. fasthttp then closes each of its user values.
func forgetHeadersLater(exchange *fasthttp.RequestCtx) {
	exchange.SetUserValue("headers", headersOf{exchange})
}

type headersOf struct{ exchange *fasthttp.RequestCtx }

func (h headersOf) Close() error {
	h.exchange.Request.Header, h.exchange.Response.Header = fasthttp.RequestHeader{}, fasthttp.ResponseHeader{}
	return nil
}
