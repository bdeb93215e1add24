package connlimit

const ByteWeight, FieldWeight = byteWeight, fieldWeight

func (r *room) usedNow() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.used + int(r.leaving.Load())
}

// Connections and Memory return how much of each room is taken.
func (l *Listener) Connections() int { return l.open.usedNow() }
func (l *Listener) Memory() int      { return l.large.usedNow() }
