package localhttp

import (
	"net"
	"sync/atomic"
	"time"
)

// A program on the same machine that calls in a loop sends its next request within microseconds.
// Going to sleep for so short a time, and waking on another core, adds a quarter to each of its calls.
// So a connection that has the server to itself polls its socket in a busy loop, briefly, before a read.
const (
	stayAwake = 200 * time.Microsecond
	// readsAlone is how many reads in a row must have been its own.
	readsAlone = 8
	// After each poll in vain, more reads pass without one, up to longestRest. So one late request costs
	// a quick client little, and a slow client costs the server a hundredth of stayAwake for each request.
	longestRest = 100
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
	listener   *awakeListener
	plainReads int // how many are left before it polls
	rest       int // how many the next poll in vain adds
}

func (c *awakeConn) Read(p []byte) (int, error) {
	switch {
	case c.listener.lastReader.Swap(c) != c:
		c.plainReads = max(c.plainReads, readsAlone)
	case c.plainReads > 0:
		c.plainReads--
	case pollForBytes(c.TCPConn, stayAwake):
		c.rest = 0
	default:
		c.plainReads, c.rest = c.rest, min(2*c.rest+1, longestRest)
	}
	return c.TCPConn.Read(p)
}
