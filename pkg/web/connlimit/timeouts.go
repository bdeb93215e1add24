package connlimit

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Timeouts are how long a connection may wait for its client. One that is 0 never ends.
//
// They take the place of the server's own, which read the clock and move timers for
// each request. Here each connection is looked at now and then.
type Timeouts struct {
	Request time.Duration // to send a whole request, from its first byte or from connecting; for a caller, to send more of it
	Idle    time.Duration // between requests
	// Reply is for one write of a stranger's reply, and CallerReply of any other. That is
	// long, because the system takes more of a download only once much of its buffer is free.
	Reply, CallerReply time.Duration
	CheckEvery         time.Duration // so a time-out can come that much late
}

// watch applies the time-outs, until ctx ends.
func (l *Listener) watch(ctx context.Context, timeouts Timeouts) {
	for tick := time.Tick(timeouts.CheckEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			for _, c := range l.open.all() {
				c.check(timeouts, now())
				if l.closed.Load() && c.reading.Load() && !c.known.Load() { // or it would hold up the server's stop
					c.CutOff()
				}
			}
		}
	}
}

func (r *room) all() []*Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.shares))
}

var longAgo = time.Unix(1, 0)

// check ends a read or a write that has waited too long, as a deadline would have.
func (c *Conn) check(timeouts Timeouts, now int64) {
	passed := func(limit time.Duration, since int64) bool { return limit > 0 && time.Duration(now-since) >= limit }
	toRead, toWrite := timeouts.Request, timeouts.Reply
	if !c.begun.Load() {
		toRead = timeouts.Idle
	}
	if c.known.Load() {
		toWrite = timeouts.CallerReply
	}
	if writes := c.writes.Load(); writes != c.writesSeen {
		c.writesSeen, c.seenAt = writes, now
	} else if writes%2 == 1 && passed(toWrite, c.seenAt) {
		_ = c.SetWriteDeadline(longAgo)
	}
	if c.reading.Load() && passed(toRead, c.since.Load()) {
		_ = c.SetReadDeadline(longAgo)
	}
}
