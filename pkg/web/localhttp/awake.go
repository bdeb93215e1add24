package localhttp

import (
	"net"
	"sync/atomic"
	"time"
)

// A program on the same machine that calls in a loop sends its next request within microseconds.
// Going to sleep for so short a time, and waking on another core, adds a quarter to each of its calls.
// So a connection that has the server to itself stays awake for a moment before a read.
const (
	stayAwake = 200 * time.Microsecond
	// readsAlone is how many reads in a row must have been its own.
	readsAlone = 8
	// readsAfterMiss are added after a wait in vain, so a slower client costs 2 µs a request.
	readsAfterMiss = 100
)

type awakeListener struct {
	net.Listener
	lastReader atomic.Pointer[awakeConn]
}

func (l *awakeListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if tcp, ok := accepted.(*net.TCPConn); ok {
		return &awakeConn{TCPConn: tcp, listener: l}, nil
	}
	return accepted, err
}

type awakeConn struct {
	*net.TCPConn
	listener *awakeListener
	toGo     int // reads, until it stays awake
}

func (c *awakeConn) Read(p []byte) (int, error) {
	switch {
	case c.listener.lastReader.Swap(c) != c:
		c.toGo = max(c.toGo, readsAlone)
	case c.toGo > 0:
		c.toGo--
	case !getsBytes(c.TCPConn, stayAwake):
		c.toGo = readsAfterMiss
	}
	return c.TCPConn.Read(p)
}
