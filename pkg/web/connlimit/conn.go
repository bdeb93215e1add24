package connlimit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"
)

// A request's weight is an estimate of the memory that it holds once it is parsed.
const (
	byteWeight  = 3   // a text is kept as it came, decoded, and while a buffer grows
	fieldWeight = 128 // a header or a parameter takes an entry in a map, however short it is
	// ordinaryWeight comes with each connection. It is about 3 KB in 20 lines.
	ordinaryWeight = 12 << 10
)

// Conn weighs what a stranger sends, and notes what it waits for.
//
// For each request the server gives its handler the Context, keeps SetSending right while
// there is a body, and calls Rest after the reply. Anyone may call CutOff, and the server
// calls Close in any case, once no handler runs.
type Conn struct {
	net.Conn
	listener *Listener
	ctx      context.Context
	cancel   func()

	known, closed atomic.Bool
	ofCaller      atomic.Bool  // the request is known, or the last one was and no other has begun
	begun         atomic.Bool  // a request is under way: the connection is new, or bytes have come since the last reply
	since         atomic.Int64 // when it began, when a caller's last bytes came, or else when the last reply ended
	weight        atomic.Int64 // of this request so far
	lastFields    atomic.Int64 // the weight of the fields in the last read

	reading, sending   atomic.Bool
	writes             atomic.Int64 // odd during a write
	writesSeen, seenAt int64        // by check
}

var started = time.Now()

func now() int64 { return int64(time.Since(started)) }

// errCutOff is not net.ErrClosed, which fasthttp would pass over without a call of its error handler.
var errCutOff = errors.New("the connection was cut off")

// Read hands a large request's bytes on only once there is room for them.
func (c *Conn) Read(p []byte) (int, error) {
	c.reading.Store(true)
	n, err := c.Conn.Read(p)
	c.reading.Store(false)
	if c.closed.Load() {
		return 0, errCutOff
	} else if n == 0 {
		return 0, err
	}
	if c.known.Load() { // an upload may take any time, as long as it goes on
		c.since.Store(now())
		return n, err
	}
	if !c.begun.Swap(true) {
		c.since.Store(now())
		c.ofCaller.Store(false)
	}
	fields := fieldWeight * (bytes.Count(p[:n], []byte("\n")) + bytes.Count(p[:n], []byte("&")))
	c.lastFields.Store(int64(fields))
	if !c.add(byteWeight*n + fields) {
		return 0, errCutOff
	}
	return n, err
}

func (c *Conn) Write(p []byte) (int, error) {
	c.writes.Add(1)
	defer c.writes.Add(1)
	return c.Conn.Write(p)
}

// add reports false if the connection was closed while it waited.
func (c *Conn) add(weight int) bool {
	total := int(c.weight.Add(int64(weight)))
	return total <= ordinaryWeight || c.listener.large.take(c, total)
}

// weighAnew gives up the request's room, and starts again from that weight.
func (c *Conn) weighAnew(weight int64) {
	c.lastFields.Store(weight)
	if c.weight.Swap(0) > ordinaryWeight {
		c.listener.large.leave(c)
	}
	c.add(int(weight))
}

// Rest must be called after each reply. The last read may have brought the next request too, so its fields count again.
func (c *Conn) Rest() {
	c.sending.Store(false)
	if c.lastFields.Load() <= ordinaryWeight { // or else they keep their age, so that no later request is cut off for them
		c.since.Store(now())
	}
	c.begun.Store(false)
	c.ofCaller.Store(c.known.Swap(false))
	c.weighAnew(c.lastFields.Load())
}

// Context is for the connection's requests, and ends with it. CallerKnown needs it.
func (c *Conn) Context() context.Context { return c.ctx }

// SetSending says whether the client may still be sending this request.
func (c *Conn) SetSending(sending bool) { c.sending.Store(sending) }

// Sending reports what SetSending was told since the last reply.
func (c *Conn) Sending() bool { return c.sending.Load() }

// toReadReply is how long a client that still sends has to read the last reply.
const toReadReply = 500 * time.Millisecond

// Close lets such a client finish first. Unread bytes would reset the connection, and the reply with it.
func (c *Conn) Close() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && c.sending.Load() {
		_ = half.CloseWrite()
		_ = c.SetReadDeadline(time.Now().Add(toReadReply))
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	c.CutOff()
	c.listener.large.leave(c)
	return nil
}

// CutOff closes the connection at once.
func (c *Conn) CutOff() {
	c.closed.Store(true)
	_ = c.Conn.Close()
	c.cancel()
	c.listener.large.beginToLeave(c)
	c.listener.open.leave(c)
}
