package localhttp

import (
	"iter"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"
)

// A worker runs one handler at a time, in a coroutine. fasthttp sends nothing until its own handler
// has returned, so one with a long reply must pause, and go on once it can have the socket.
type worker struct {
	pool   *workers
	resume func() (outcome, bool)
	stop   func()

	request *http.Request
	writer  writer
}

// outcome is why a handler gave control back.
type outcome int

const (
	finished outcome = iota
	paused           // until its writer has a socket
	aborted          // by a panic
)

// proceed starts the handler, or goes on with a paused one.
func (w *worker) proceed() outcome {
	result, _ := w.resume()
	return result
}

func (w *worker) run(yield func(outcome) bool) {
	pause := func() { yield(paused) }
	for more := true; more; {
		w.writer.pause = pause
		more = yield(w.handle())
	}
}

func (w *worker) handle() (result outcome) {
	defer func() {
		cause := recover()
		if cause != nil {
			result = aborted
		}
		if cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it in the same way
			slog.Error("a request failed", "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	w.pool.handler.ServeHTTP(&w.writer, w.request)
	w.writer.WriteHeader(http.StatusOK)
	return finished
}

// workers keeps the idle ones. A new worker must grow its stack, which takes longer than a redirect.
type workers struct {
	handler http.Handler
	mu      sync.Mutex
	idle    []*worker
	stopped bool
}

const maxIdleWorkers = 128

func (p *workers) get() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w
	}
	w := &worker{pool: p}
	w.resume, w.stop = iter.Pull(w.run)
	return w
}

// release is for a worker whose handler has ended.
func (w *worker) release() {
	w.request, w.writer = nil, writer{}
	p := w.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped || len(p.idle) == maxIdleWorkers {
		w.stop()
	} else {
		p.idle = append(p.idle, w)
	}
}

func (p *workers) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.stop()
	}
	p.idle, p.stopped = nil, true
}
