package localhttp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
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
	return reply{Status: got.StatusCode, Header: got.Header, Body: string(body), Whole: err == nil}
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

func TestAHandlerSeesWhatItWouldBehindNetHTTP(t *testing.T) {
	ours, standard := serveBoth(t, describe)
	one, other := dial(ours), dial(standard) // kept for all requests, so that what one leaves behind shows
	defer one.Close()
	defer other.Close()
	names := []string{"Cookie", "cookie", "User-Agent", "user-agent", "Accept", "x-odd_name", "Authorization", "Referer"}
	rapid.Check(t, func(t *rapid.T) {
		request := rapid.SampledFrom([]string{"GET", "POST", "PATCH", "DELETE", "PURGE"}).Draw(t, "method") + " " +
			rapid.StringMatching(`(http://other\.example)?(/(|\.|\.\.|a|Z|%2F|%25|é|\+|#|;)){1,4}(\?[a-z=&+%#?]*)?`).Filter(validTarget).Draw(t, "target") +
			" HTTP/1.1\r\nHost: " + rapid.SampledFrom([]string{"go.example", "GO.Example:8062", "[::1]:80"}).Draw(t, "host") + "\r\n"
		for range rapid.IntRange(0, 5).Draw(t, "headers") {
			request += rapid.SampledFrom(names).Draw(t, "name") + ":" + rapid.StringMatching(`[ a-z=;",é\t]{0,20}`).Draw(t, "value") + "\r\n"
		}
		body := strings.Repeat(rapid.StringMatching(`[a-z]`).Draw(t, "letter"), bodySizes.Draw(t, "size"))
		switch rapid.IntRange(0, 2).Draw(t, "framing") {
		case 0:
			request += "\r\n"
		case 1:
			request += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
		case 2:
			request += fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n1\r\n>\r\n%x\r\n%s<\r\n0\r\n\r\n", len(body)+1, body)
		}
		if got, want := one.ask(request), other.ask(request); got.Body != want.Body || got.Status != http.StatusOK {
			t.Fatalf("got  %d %.500s\nwant %d %.500s", got.Status, got.Body, want.Status, want.Body)
		}
	})
}

func validTarget(target string) bool {
	_, err := http.ReadRequest(bufio.NewReader(strings.NewReader(get(target))))
	return err == nil
}

func TestAClientGetsWhatItWouldFromNetHTTP(t *testing.T) {
	var current atomic.Pointer[http.HandlerFunc]
	ours, standard := serveBoth(t, func(w http.ResponseWriter, r *http.Request) { (*current.Load())(w, r) })
	one, other := dial(ours), dial(standard)
	defer one.Close()
	defer other.Close()
	rapid.Check(t, func(t *rapid.T) {
		status := rapid.SampledFrom([]int{0, 200, 302, 404, 503}).Draw(t, "status")
		parts, sized := rapid.SliceOfN(bodySizes, 0, 3).Draw(t, "parts"), rapid.Bool().Draw(t, "sized")
		location := "/" + strings.Repeat("x", bodySizes.Draw(t, "location")) + "\r\nSet-Cookie: forged=1"
		current.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			var body [][]byte
			for i, size := range parts {
				body = append(body, bytes.Repeat([]byte{'a' + byte(i)}, size))
			}
			w.Header()["Set-Cookie"] = []string{"a=1; Path=/", "b=2"}
			w.Header().Set("Location", location)
			w.Header().Set("Content-Type", "text/plain")
			if sized {
				w.Header().Set("Content-Length", strconv.Itoa(len(bytes.Join(body, nil))))
			}
			if status != 0 {
				w.WriteHeader(status)
				w.Header().Set("Too-Late", "1")
			}
			for _, part := range body {
				_, _ = w.Write(part)
			}
		})))
		request := rapid.SampledFrom([]string{"GET", "HEAD"}).Draw(t, "method") + " / HTTP/1.1\r\nHost: a\r\n\r\n"
		serversChoice := cmpopts.IgnoreMapEntries(func(name string, _ []string) bool { return name == "Date" || name == "Content-Length" && !sized })
		if diff := cmp.Diff(other.ask(request), one.ask(request), serversChoice); diff != "" {
			t.Fatalf("%.2000s", diff)
		}
	})
}

func TestABodyThatIsCutShortNeverPassesForWhole(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.ReadAll(r.Body); err != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	for _, size := range []int{10, 100_000} {
		for _, framing := range []string{"Content-Length: %d\r\n\r\n%s", "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s"} {
			c := dial(address)
			fmt.Fprintf(c, "POST / HTTP/1.1\r\nHost: a\r\n"+framing, size+1, strings.Repeat("x", size))
			_ = c.CloseWrite()
			if got := c.ask(""); got.Status != http.StatusBadRequest {
				t.Errorf("%d bytes after %q got the status %d", size, framing, got.Status)
			}
			_ = c.Close()
		}
	}
}

func TestABodyThatNobodyReadIsNotTakenForARequest(t *testing.T) {
	c := dial(serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }))
	defer c.Close()
	for _, times := range []int{1, 1000} {
		body := strings.Repeat(get("/hidden"), times)
		for _, framing := range []string{"Content-Length: %d\r\n\r\n%s", "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"} {
			first := c.ask(fmt.Sprintf("POST /first HTTP/1.1\r\nHost: a\r\n"+framing, len(body), body) + get("/second"))
			if second := c.ask(""); first.Body != "/first" || second.Body != "/second" {
				t.Errorf("%d times after %q: the replies were to %q and %q", times, framing, first.Body, second.Body)
			}
		}
	}
}

func TestAClientThatSendsAllBeforeItReadsLearnsWhyItWasRefused(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) })
	long := strings.Repeat("x", 8<<20) // more than the system buffers
	for request, want := range map[string]int{
		fmt.Sprintf("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n", len(long)): http.StatusRequestEntityTooLarge,
		"GET / HTTP/1.1\r\nHost: a\r\nCookie: a=":                                          http.StatusRequestHeaderFieldsTooLarge,
		get("/%zz"): http.StatusBadRequest,
	} {
		c := dial(address)
		if _, err := io.WriteString(c, request+long); err != nil {
			t.Errorf("after %q: %v", request, err)
		} else if got := c.ask(""); got.Status != want {
			t.Errorf("%q got %d, want %d", request, got.Status, want)
		}
		_ = c.Close()
	}
}

func TestAHandlerThatPanicsBreaksOnlyItsOwnConnection(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if size, err := strconv.Atoi(r.URL.RawQuery); err == nil {
			_, _ = w.Write(make([]byte, size))
			panic(http.ErrAbortHandler)
		}
	})
	for _, size := range []string{"0", "10", "100000"} {
		if got := askOnce(address, get("/?"+size)); got.Whole {
			t.Errorf("a reply that broke off after %s bytes looks whole", size)
		}
		if got := askOnce(address, get("/")); got.Status != http.StatusOK {
			t.Errorf("the next request got %d", got.Status)
		}
	}
}

func TestAnEndlessReplyEndsWhenNobodyWantsIt(t *testing.T) {
	ended := make(chan struct{})
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1000))
		}
		ended <- struct{}{}
	})
	for _, method := range []string{"GET", "HEAD"} {
		c := dial(address)
		fmt.Fprintf(c, "%s / HTTP/1.1\r\nHost: a\r\n\r\n", method)
		_ = c.Close()
		select {
		case <-ended:
		case <-time.After(time.Minute):
			t.Errorf("the handler of a %s goes on", method)
		}
	}
}

func TestAStopWaitsForARequestButNotForEver(t *testing.T) {
	for toFinish, want := range map[time.Duration]error{time.Hour: nil, time.Millisecond: context.DeadlineExceeded} {
		listener, entered, goOn := listen(t), make(chan struct{}), make(chan struct{})
		stop := serveOn(t, listener, toFinish, func(_ http.ResponseWriter, r *http.Request) {
			close(entered)
			select {
			case <-goOn:
			case <-r.Context().Done():
			}
		})
		got := make(chan reply)
		go func() { got <- askOnce(listener.Addr().String(), get("/")) }()
		if <-entered; want == nil {
			time.AfterFunc(50*time.Millisecond, func() { close(goOn) })
		}
		if err, answer := stop(), <-got; !errors.Is(err, want) || answer.Whole != (want == nil) {
			t.Errorf("with %v to finish, the stop gave %v and the client got %+v", toFinish, err, answer)
		}
	}
}

func TestAServerThatIsStoppedAtOnceEnds(t *testing.T) {
	listener := listen(t)
	if err := serveOn(t, listener, time.Hour, describe)(); err != nil {
		t.Error(err)
	}
	if _, err := listener.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("its listener gave %v", err)
	}
}

// outOfFiles fails once, as a process does that has too many files open.
type outOfFiles struct {
	net.Listener
	failed bool
}

func (l *outOfFiles) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, &net.OpError{Op: "accept", Err: syscall.EMFILE}
	}
	return l.Listener.Accept()
}

func TestTooManyOpenFilesDoNotStopTheServer(t *testing.T) {
	listener := listen(t)
	serveOn(t, &outOfFiles{Listener: listener}, 0, describe)
	if got := askOnce(listener.Addr().String(), get("/")); got.Status != http.StatusOK {
		t.Errorf("got %d", got.Status)
	}
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAnIdleConnectionKeepsNothingOfALargeRequestOrReply(t *testing.T) {
	const connections = 50
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Location", r.URL.RawQuery) })
	before := heapInUse()
	for range connections {
		c := dial(address)
		defer c.Close()
		for _, request := range []string{"GET / HTTP/1.1\r\nHost: a\r\n" + strings.Repeat("a:\r\n", 7000) + "\r\n", get("/?" + strings.Repeat("x", 30_000)), get("/")} {
			if got := c.ask(request); got.Status != http.StatusOK {
				t.Fatalf("got %d", got.Status)
			}
		}
	}
	if each := (heapInUse() - before) / connections; each > 2*maxHeaderBytes {
		t.Errorf("each connection holds %d bytes", each)
	}
}

func TestConcurrentClientsEachGetTheirOwnReplies(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		times, _ := strconv.Atoi(r.URL.RawQuery)
		for range times {
			_, _ = io.WriteString(w, r.URL.Path)
			runtime.Gosched()
		}
	})
	var clients sync.WaitGroup
	for id := range 2 * maxIdleWorkers {
		clients.Go(func() {
			c, path := dial(address), "/"+strings.Repeat(strconv.Itoa(id), 300)
			defer c.Close()
			for _, times := range []int{1, 30, 2} {
				if got := c.ask(get(fmt.Sprint(path, "?", times))); got.Body != strings.Repeat(path, times) {
					t.Errorf("client %d got %d bytes: %.50s", id, len(got.Body), got.Body)
				}
			}
		})
	}
	clients.Wait()
}
