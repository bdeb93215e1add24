package localhttp

import (
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
)

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAnIdleConnectionKeepsNothingOfALargeRequestOrReply(t *testing.T) {
	const connections = 15 // so many fit in the room for large requests
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Location", r.URL.RawQuery)
	})
	fields, before := strings.Repeat("a:\r\n", 7000)+"\r\n", heapInUse()
	for range connections {
		c := dial(address)
		defer c.Close()
		for _, request := range []string{
			"GET / HTTP/1.1\r\nHost: a\r\n" + fields, get("/?" + strings.Repeat("x", 30_000)), get("/"),
			"POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n" + fields,
		} {
			if got := c.ask(request); got.Status != http.StatusOK {
				t.Fatalf("got %d", got.Status)
			}
		}
	}
	if each := (heapInUse() - before) / connections; each > 2*maxHeaderBytes {
		t.Errorf("each connection holds %d bytes", each)
	}
}
