package app_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/seq62/seq62/pkg/access"
	"github.com/seq62/seq62/pkg/app"
	"github.com/seq62/seq62/pkg/client"
	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/backup"
	"github.com/seq62/seq62/pkg/store/storetest"
	"github.com/seq62/seq62/pkg/web/connlimit"
	"github.com/seq62/seq62/pkg/web/localhttp"
)

// bulkItems is how many items fill adds. Each is larger than a block of a backup.
const bulkItems = 20

// fill prepares a store with items, and returns an API key that may back it up.
func fill(t *testing.T, s store.Store) string {
	t.Helper()
	err := store.Prepare(t.Context(), s)
	for i := 0; i < bulkItems && err == nil; i++ {
		_, err = s.Write(t.Context(), store.Put(store.Key{Partition: "bulk", Sort: fmt.Sprint(i)}, store.Item{}.With("data", store.Bytes(strings.Repeat("x", 70_000)))))
	}
	apikey, keyErr := access.New(s, time.Now).Create(t.Context(), contract.APIKeyRequest{Name: "backups", Scopes: []contract.Scope{contract.ScopeBackup}})
	if err := errors.Join(err, keyErr); err != nil {
		t.Fatal(err)
	}
	return apikey.Key
}

// watchedScan is a store whose scan fails after some rows, or when its context ends.
type watchedScan struct {
	store.Store
	rows     int
	scanning atomic.Bool
}

func (w *watchedScan) Abilities() store.Abilities {
	abilities := w.Store.Abilities()
	abilities.Scan = func(ctx context.Context) iter.Seq2[store.Row, error] {
		return func(yield func(store.Row, error) bool) {
			w.scanning.Store(true)
			defer w.scanning.Store(false)
			left := w.rows
			for row, err := range w.Store.Abilities().Scan(ctx) {
				if left--; left < 0 || ctx.Err() != nil {
					err = store.ErrUnavailable
				}
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
	return abilities
}

// pipes is a network in memory, so that the real server can run on a test's clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// serveLocal starts the local server, and returns a way to reach it and to stop it.
func serveLocal(t *testing.T, s store.Store) (_ *http.Client, stop func()) {
	t.Helper()
	listener, stopped := make(pipes), make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer close(stopped)
		_ = app.NewLocal(app.Config{Store: s}).Serve(ctx, localhttp.New(listener, connlimit.Default)) // it reports a request that outlasts the shutdown
	}()
	stop = func() { cancel(); <-stopped }
	t.Cleanup(stop)
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener <- far
		return near, nil
	}}}, stop
}

func download(t *testing.T, network *http.Client, apikey string, w io.Writer) error {
	t.Helper()
	c, err := client.New("http://127.0.0.1", apikey, client.WithHTTPClient(network))
	if err == nil {
		_, err = c.Backup(t.Context(), w)
	}
	return err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTheLocalServerSendsEveryItemOfEitherStore(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, s store.Store) {
		apikey := fill(t, s)
		network, _ := serveLocal(t, s)
		var file bytes.Buffer
		if err := download(t, network, apikey, &file); err != nil {
			t.Fatal(err)
		}
		keys := map[store.Key]bool{}
		for row, err := range backup.Read(&file) {
			if keys[row.Key] = true; err != nil {
				t.Fatal(err)
			}
		}
		if len(keys) != bulkItems+2 || !keys[store.FormatKey] {
			t.Errorf("the backup has %v", keys)
		}
	})
}

func TestTheFunctionRefusesABackupAndSaysWhatToRun(t *testing.T) {
	s := &storetest.Memory{}
	apikey := fill(t, s)
	server := httptest.NewServer(app.New(app.Config{Store: s}))
	defer server.Close()
	c, err := client.New(server.URL, apikey)
	if err == nil {
		_, err = c.Backup(t.Context(), io.Discard)
	}
	if !errors.Is(err, client.ErrNotEmbedded) || !strings.Contains(err.Error(), "seq62 backup --table") {
		t.Errorf("got %v", err)
	}
}

func TestAScanThatFailsIsSeenByTheCaller(t *testing.T) {
	s := &watchedScan{Store: &storetest.Memory{}}
	apikey := fill(t, s)
	network, _ := serveLocal(t, s)
	if err := download(t, network, apikey, io.Discard); !errors.Is(err, client.ErrUnavailable) {
		t.Errorf("a failure before the first block gave %v", err)
	}
	network, _ = serveLocal(t, &watchedScan{Store: s.Store, rows: bulkItems / 2})
	var transferErr error
	hidingProxy := &http.Client{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
		response, err := network.Transport.RoundTrip(r)
		if err == nil {
			var part []byte
			part, transferErr = io.ReadAll(response.Body)
			response.Body = io.NopCloser(bytes.NewReader(part))
		}
		return response, err
	})}
	if err := download(t, hidingProxy, apikey, io.Discard); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("behind a proxy that hides the broken connection, the client gave %v", err)
	}
	if transferErr == nil {
		t.Error("the server ended the transfer as if it were whole")
	}
}

func TestABackupWaitsForASlowReaderButNotForOneThatHasStopped(t *testing.T) {
	new(fasthttp.ResponseHeader).Header() // starts the library's clock, which never ends, outside virtual time
	synctest.Test(t, func(t *testing.T) {
		s := &watchedScan{Store: &storetest.Memory{}, rows: 2 * bulkItems}
		apikey := fill(t, s)
		network, stop := serveLocal(t, s)
		pausing := func(pause func()) io.Writer {
			return writerFunc(func(data []byte) (int, error) { pause(); return len(data), nil })
		}
		if err := download(t, network, apikey, pausing(func() { time.Sleep(30 * time.Second) })); err != nil {
			t.Errorf("a slow reader got %v", err)
		}
		for _, end := range []struct {
			name string
			wait func()
		}{{"a long pause", func() { time.Sleep(6 * time.Minute) }}, {"a shutdown", stop}} {
			err := download(t, network, apikey, pausing(func() {
				end.wait()
				if synctest.Wait(); s.scanning.Load() {
					t.Errorf("the scan goes on after %s", end.name)
				}
			}))
			if err == nil {
				t.Errorf("after %s, the backup passed for whole", end.name)
			}
		}
	})
}
