package localhttp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/seq62/seq62/pkg/web/connlimit"
)

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// serveOn returns a function that stops the server.
func serveOn(t testing.TB, listener net.Listener, toFinish time.Duration, handler http.HandlerFunc) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- New(listener, connlimit.Default).Serve(ctx, handler, toFinish) }()
	stop = sync.OnceValue(func() error { cancel(); return <-ended })
	t.Cleanup(func() { _ = stop() })
	return stop
}

// serve returns the server's address.
func serve(t testing.TB, handler http.HandlerFunc) string {
	listener := listen(t)
	serveOn(t, listener, 0, handler)
	return listener.Addr().String()
}

// serveBoth also starts net/http's server, which says what is right.
func serveBoth(t testing.TB, handler http.HandlerFunc) (ours, standard string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return serve(t, handler), server.Listener.Addr().String()
}

type client struct {
	*net.TCPConn
	replies *bufio.Reader
}

func dial(address string) client {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		panic(err)
	}
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return client{conn.(*net.TCPConn), bufio.NewReader(conn)}
}

type reply struct {
	Status int
	Header http.Header
	Body   string
	Whole  bool
	Closes bool // it says that the connection ends
}

// ask sends the text, and reads one reply. Its status is 0 if none came.
func (c client) ask(request string) reply {
	_, _ = io.WriteString(c, request)
	method, _, _ := strings.Cut(request, " ")
	got, err := http.ReadResponse(c.replies, &http.Request{Method: method})
	if err != nil {
		return reply{}
	}
	defer got.Body.Close()
	body, err := io.ReadAll(got.Body)
	return reply{Status: got.StatusCode, Header: got.Header, Body: string(body), Whole: err == nil, Closes: got.Close}
}

func askOnce(address, request string) reply {
	c := dial(address)
	defer c.Close()
	return c.ask(request)
}

func get(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: a\r\n\r\n" }

// describe answers with all that a handler can learn of its request.
func describe(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	r.Header.Del("Transfer-Encoding") // net/http moves it to a field
	fmt.Fprintf(w, "%s %q %q %q %q %v %d %q %v", r.Method, r.Host, r.URL.Path, r.URL.RawPath, r.URL.RawQuery, r.Header, r.ContentLength, body, err)
}

var bodySizes = rapid.SampledFrom([]int{0, 1, 300, shortReply - 1, shortReply, shortReply + 1, 8 << 10, 8<<10 + 1, 70_000})
