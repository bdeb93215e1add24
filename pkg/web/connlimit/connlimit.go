// Package connlimit bounds the memory that a server gives to people without an API key, and the time
// that it waits for any client.
//
// It counts at the connection, below every route, so a new route is covered without a change.
// Every request starts as a stranger's. An edge calls CallerKnown once it has checked the
// caller. Until its next request begins, that connection is then neither counted nor cut off to make room.
//
// There are two rooms: one for connections, and one for the strangers' requests that
// are larger than an ordinary one. An ordinary request takes no lock.
package connlimit

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Limits are the sizes of the two rooms, and how long a stranger may stay in a full one.
type Limits struct {
	Connections     int
	ConnectionGrace time.Duration
	Memory          int // in bytes, for large requests
	MemoryGrace     time.Duration
	Timeouts        Timeouts
}

// Default fits a server that has 256 MiB.
var Default = Limits{
	Connections: 1024, ConnectionGrace: time.Second, Memory: 16 << 20, MemoryGrace: 2 * time.Second,
	Timeouts: Timeouts{
		Request: 20 * time.Second, Reply: 30 * time.Second, CallerReply: 5 * time.Minute, CheckEvery: time.Second,
		Idle: 130 * time.Second, // longer than Caddy's 2 minutes, or it could send a request just as this side closes
	},
}

// Listen returns a listener that keeps the limits. Each of its connections is a *Conn.
func (limits Limits) Listen(inner net.Listener) *Listener {
	l := &Listener{
		Listener: inner,
		open:     newRoom(limits.Connections, limits.ConnectionGrace),
		large:    newRoom(limits.Memory, limits.MemoryGrace),
	}
	l.close = sync.OnceValue(inner.Close)
	ctx, stop := context.WithCancel(context.Background())
	l.stopWatch = stop
	go l.watch(ctx, limits.Timeouts)
	return l
}

type connKey struct{}

// CallerKnown says that the request with this context has a valid API key or sign-in.
// On Lambda, where a process takes one request at a time, it does nothing.
func CallerKnown(ctx context.Context) {
	if c, ok := ctx.Value(connKey{}).(*Conn); ok {
		c.known.Store(true)
		c.ofCaller.Store(true)
		c.weighAnew(0)
	}
}

// Listener accepts connections within its limits.
type Listener struct {
	net.Listener
	open, large *room
	closed      atomic.Bool
	stopWatch   func()
	close       func() error
}

// Crowded reports whether a new connection waits for room.
func (l *Listener) Crowded() bool { return l.open.waiting.Load() > 0 }

// CutOffAll closes the listener and all its connections.
func (l *Listener) CutOffAll() {
	_ = l.Close()
	l.stopWatch()
	for _, c := range l.open.all() {
		c.CutOff()
	}
}

// Close leaves the connections open, but ends the wait for strangers' requests.
func (l *Listener) Close() error {
	l.closed.Store(true)
	return l.close()
}

// Accept waits until there is room. Meanwhile further connections wait in the system's queue.
func (l *Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	for errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) { // the system has no room
		time.Sleep(pause)
		accepted, err = l.Listener.Accept()
	}
	if err != nil {
		return nil, err
	}
	c := &Conn{Conn: accepted, listener: l}
	c.ctx, c.cancel = context.WithCancel(context.WithValue(context.Background(), connKey{}, c))
	c.begun.Store(true) // its age counts from now, since goroutines make their first reads in any order
	c.since.Store(now())
	l.open.take(c, 1)
	c.since.Store(now())
	return c, nil
}
