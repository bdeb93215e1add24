package localhttp

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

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

func TestAReplyDoesNotWaitForTheNextRequest(t *testing.T) {
	const headOnly = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n"
	if got := askOnce(serve(t, describe), get("/")+headOnly); got.Status != http.StatusOK {
		t.Errorf("got %+v", got)
	}
}

func TestAClientOfHTTP10GetsALongReplyWithoutChunks(t *testing.T) {
	long := strings.Repeat("x", 3*shortReply)
	c := dial(serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, long) }))
	defer c.Close()
	fmt.Fprint(c, "GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
	all, err := io.ReadAll(c)
	if head, body, _ := strings.Cut(string(all), "\r\n\r\n"); err != nil || body != long || !strings.HasSuffix(head, "Connection: close") {
		t.Errorf("got %.300q and %v", all, err)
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
