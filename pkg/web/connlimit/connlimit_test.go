package connlimit_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/web/connlimit"
	"github.com/seq62/seq62/pkg/web/localhttp"
)

// testServer reads each body. It takes a request to /known for a caller's, and answers ?slow late,
// ?endless without end, and ?stuck once unstick is closed.
type testServer struct {
	localhttp.Server
	t       *testing.T
	entered chan struct{} // gets a value for each request
	unstick chan struct{}
	// hasClosed reports whether the server has closed a connection.
	hasClosed func() bool
}

// closings notes whether one of its connections was closed.
type closings struct {
	net.Listener
	seen atomic.Bool
}

func (l *closings) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	return notedConn{c, &l.seen}, err
}

type notedConn struct {
	net.Conn
	closed *atomic.Bool
}

func (c notedConn) Close() error {
	c.closed.Store(true)
	return c.Conn.Close()
}

func serve(t *testing.T, limits connlimit.Limits) testServer {
	inner, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener := &closings{Listener: inner}
	s := testServer{Server: localhttp.New(listener, limits), hasClosed: listener.seen.Load, t: t, entered: make(chan struct{}, 1000), unstick: make(chan struct{})}
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.Serve(t.Context(), s, 0) })
	t.Cleanup(func() {
		serving.Wait()
		s.waitFor("both rooms to empty", func() bool { return s.Listener.Connections()+s.Listener.Memory() == 0 })
	})
	return s
}

func (s testServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/known" {
		connlimit.CallerKnown(r.Context())
	}
	s.entered <- struct{}{}
	_, _ = io.Copy(io.Discard, r.Body)
	switch r.URL.RawQuery {
	case "slow":
		time.Sleep(slow)
	case "stuck":
		<-s.unstick
	}
	for part := make([]byte, 64<<10); r.URL.RawQuery == "endless"; {
		if _, err := w.Write(part); err != nil {
			return
		}
	}
}

const slow = 600 * time.Millisecond

func (s testServer) waitFor(what string, holds func() bool) {
	s.t.Helper()
	for began := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			s.t.Fatal("waited in vain for " + what)
		}
	}
}

const last = "\n"

// post is a request that lacks only its last byte.
func post(path string, size int) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r", path, size, strings.Repeat("x", size))
}

func (s testServer) send(text string) net.Conn {
	c, err := net.Dial("tcp", s.Listener.Addr().String())
	if err != nil {
		panic(err)
	}
	s.t.Cleanup(func() { _ = c.Close() })
	_ = c.SetDeadline(time.Now().Add(time.Minute))
	_, _ = io.WriteString(c, text)
	return c
}

// begin sends all but the last byte of a request, and waits for the handler to have it.
func (s testServer) begin(path string, size int) net.Conn {
	c := s.send(post(path, size))
	<-s.entered
	return c
}

// answered sends the rest of a request, and reports whether a reply came.
func answered(c net.Conn, rest string) bool {
	_, _ = io.WriteString(c, rest)
	reply, err := http.ReadResponse(bufio.NewReader(c), nil)
	return err == nil && reply.Body.Close() == nil
}

func TestANewConnectionReplacesTheOldestStrangerAndNeverACaller(t *testing.T) {
	s := serve(t, connlimit.Limits{Connections: 2})
	caller, older, newer := s.begin("/known", 1), s.begin("/", 1), s.begin("/", 1)
	if !answered(s.begin("/", 1), last) || !answered(caller, last) || !answered(newer, last) || answered(older, last) {
		t.Error("the older stranger, and only that one, must be cut off")
	}
}

func TestALargeRequestReplacesTheOldestLargeOneOfAStranger(t *testing.T) {
	const size = 100_000
	s := serve(t, connlimit.Limits{Connections: 9, Memory: connlimit.ByteWeight * size * 3 / 2})
	ordinary, caller, stranger := s.begin("/", 3000), s.begin("/known", 9*size), s.begin("/", size)
	s.waitFor("the stranger's body", func() bool { return s.Listener.Memory() > connlimit.ByteWeight*size })
	if !answered(s.begin("/", size), last) || !answered(caller, last) || !answered(ordinary, last) || answered(stranger, last) {
		t.Error("the large request of the stranger, and only that one, must be cut off")
	}
}

func TestLargeRequestsWaitWhileTheHandlersOfThoseCutOffStillRun(t *testing.T) {
	const size = 10_000 // it comes in one read, so the handler starts only once all of it has room
	s := serve(t, connlimit.Limits{Connections: 9, Memory: connlimit.ByteWeight * size * 3 / 2})
	stuck, next := s.begin("/?stuck", size), s.send(post("/", size))
	if answered(stuck, "") {
		t.Error("the first must be cut off")
	}
	select {
	case <-s.entered:
		t.Error("the next one began while the first still held its memory")
	case <-time.After(100 * time.Millisecond):
	}
	ordinary := answered(s.send(post("/", 1)), last)
	if close(s.unstick); !ordinary || !answered(next, last) {
		t.Error("an ordinary request must not wait, and the large one must go on afterwards")
	}
}

func TestCallersKeepTheirIdleConnectionsAndLeaveTheRoomToStrangers(t *testing.T) {
	s := serve(t, connlimit.Limits{Connections: 2})
	var pool []net.Conn
	for range 9 {
		c := s.begin("/known", 1)
		if pool = append(pool, c); !answered(c, last) {
			t.Fatal("no reply")
		}
	}
	if first, second := s.begin("/", 1), s.begin("/", 1); !answered(first, last) || !answered(second, last) {
		t.Error("a stranger was cut off in a room that only callers filled")
	}
	for i, c := range pool {
		if !answered(c, post("/known", 1)+last) {
			t.Errorf("the caller's connection %d was closed", i)
		}
	}
}

func TestAConnectionIsAStrangersAgainAfterACallersRequest(t *testing.T) {
	s := serve(t, connlimit.Limits{Connections: 1})
	shared := s.begin("/known", 1)
	if !answered(shared, last) {
		t.Fatal("no reply")
	}
	_, _ = io.WriteString(shared, post("/", 1))
	<-s.entered
	if !answered(s.begin("/", 1), last) || answered(shared, last) {
		t.Error("the stranger's request on a proxy's connection must make room")
	}
}

func TestLargeRequestsThatDoNotFitTogetherTakeTurns(t *testing.T) {
	s := serve(t, connlimit.Limits{Connections: 99, Memory: 1 << 20, MemoryGrace: time.Hour})
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			if !answered(s.send(post("/", 1<<20)), last) {
				t.Error("a request was cut off within its grace")
			}
		})
	}
	all.Wait()
}

func TestAnOlderRequestThatGrowsDoesNotReplaceANewerOne(t *testing.T) {
	const size = 100_000
	s := serve(t, connlimit.Limits{Connections: 9, Memory: connlimit.ByteWeight * size * 3 / 2})
	request := post("/", size)
	older := s.send(request[:100])
	<-s.entered
	newer := s.begin("/", size)
	s.waitFor("the newer body", func() bool { return s.Listener.Memory() > connlimit.ByteWeight*size })
	if !answered(older, request[100:]+last) || !answered(newer, last) {
		t.Error("each request must be answered")
	}
}

func TestBusyConnectionsTakeTurns(t *testing.T) {
	s := serve(t, connlimit.Limits{Connections: 1, ConnectionGrace: time.Hour})
	first := s.begin("/", 1)
	second := s.send(post("/", 1))
	s.waitFor("the second to wait", s.Listener.Crowded)
	if !answered(first, last) || !answered(first, post("/", 1)+last) || !answered(second, last) {
		t.Error("each request must be answered")
	}
}

func TestHeadersThatCameWithTheRequestBeforeStillCount(t *testing.T) {
	s := serve(t, connlimit.Default)
	c := s.send(post("/", 1) + last + "GET / HTTP/1.1\r\n" + strings.Repeat("a:\n", 1000))
	if !answered(c, "") {
		t.Fatal("no reply")
	}
	s.waitFor("the fields alone to count", func() bool { return s.Listener.Memory()/connlimit.FieldWeight == 1009 })
}
