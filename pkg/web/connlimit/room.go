package connlimit

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxWaiting is small because the system buffers what a waiting client sends.
	maxWaiting = 100
	pause      = 10 * time.Millisecond
)

// room is a capacity that strangers' connections share. When it is full, the stranger who has been there
// longest is cut off. So those who never finish cannot keep out those who do.
type room struct {
	capacity int
	grace    time.Duration // for which even that stranger may stay, unless too many wait
	waiting  atomic.Int64
	leaving  atomic.Int64 // the sum of leavers

	mu      sync.Mutex
	used    int
	shares  map[*Conn]int
	leavers map[*Conn]int // the shares of those who were cut off, and whose handlers still run
}

func newRoom(capacity int, grace time.Duration) *room {
	return &room{capacity: capacity, grace: grace, shares: map[*Conn]int{}, leavers: map[*Conn]int{}}
}

// take raises a connection's share to that size. It reports false if the connection was closed first.
func (r *room) take(c *Conn, share int) bool {
	for waits := false; !c.closed.Load(); {
		if r.leaving.Load() > int64(r.capacity/2) { // on a busy machine, they can be cut off faster than they end
			time.Sleep(pause)
			continue
		}
		taken, oldest := r.try(c, share)
		switch {
		case taken:
			return true
		case oldest != nil && (time.Duration(now()-oldest.since.Load()) >= r.grace || !waits && r.waiting.Load() >= maxWaiting):
			oldest.CutOff()
		case !waits:
			waits = true
			r.waiting.Add(1)
			defer r.waiting.Add(-1)
		default:
			time.Sleep(pause)
		}
	}
	return false
}

// try gives the share, or else returns the oldest stranger. Those who wait count too, so nobody is cut off
// for an older request. The oldest always gets its share, or requests that each held a part would wait for each other.
func (r *room) try(c *Conn, share int) (taken bool, oldest *Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.closed.Load() { // it may have left already, and would then never leave again
		return false, nil
	}
	held := r.shares[c]
	r.shares[c] = held
	if r.used-held+share > r.capacity { // only then is it worth a look at whose they are
		if oldest, used := r.strangers(); used-held+share > r.capacity && oldest != c {
			return false, oldest
		}
	}
	r.used, r.shares[c] = r.used-held+share, share
	return true, nil
}

// strangers returns the oldest stranger, and the shares of them all.
func (r *room) strangers() (oldest *Conn, used int) {
	for c, share := range r.shares {
		if c.ofCaller.Load() {
			continue
		}
		if used += share; oldest == nil || c.since.Load() < oldest.since.Load() {
			oldest = c
		}
	}
	return oldest, used
}

// beginToLeave gives a connection's share to others, but counts it among the leavers until leave is called.
func (r *room) beginToLeave(c *Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if share, found := r.shares[c]; found {
		r.used, r.leavers[c] = r.used-share, share
		r.leaving.Add(int64(share))
		delete(r.shares, c)
	}
}

func (r *room) leave(c *Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.used -= r.shares[c]
	r.leaving.Add(-int64(r.leavers[c]))
	delete(r.shares, c)
	delete(r.leavers, c)
}
