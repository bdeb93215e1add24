package embedded

import (
	"log/slog"
	"runtime"
)

// askForCommit is for whoever waits for the pending batch. Until somebody does, the
// batch stays open, so that all the steps of a request share one commit.
func (s *Store) askForCommit() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Before a commit, callers who are ready to run may go first, and so share it. That pays only in a
// crowd. A few callers would all end up in one commit, and leave the cores idle during its sync.
const (
	crowd      = 32 // changes in one batch
	crowdLasts = 64 // commits; without a crowd, one in so many looks for one
)

func (s *Store) commitBatches() {
	for sinceCrowd := 0; ; sinceCrowd++ {
		select {
		case <-s.wake:
			if sinceCrowd < crowdLasts || sinceCrowd%crowdLasts == 0 {
				runtime.Gosched()
			}
			if s.commitPending() >= crowd {
				sinceCrowd = 0
			}
		case <-s.closing:
			s.commitPending()
			return
		}
	}
}

// commitPending returns how many changes it stored.
func (s *Store) commitPending() int {
	s.mu.Lock()
	b := s.pending
	if len(b.changes) == 0 {
		s.mu.Unlock()
		return 0
	}
	s.committing.Store(b)
	s.pending = newBatch(b.serial+1, len(b.changes))
	s.mu.Unlock()

	defer close(b.done)
	if err := s.engine.commit(b); err != nil {
		s.fail(b, err)
		return 0
	}

	s.mu.Lock()
	for _, c := range b.changes {
		s.lately.note(c.key, c.after)
	}
	s.engine.endWalk()
	s.committing.Store(nil)
	watchers := s.watchers
	s.mu.Unlock()
	for _, changed := range watchers {
		for _, c := range b.changes {
			if c.before != nil {
				changed(c.key)
			}
		}
	}
	return len(b.changes)
}

// fail ends all writing. After a failed sync nobody knows what the disk holds, and later
// writes built on this batch. It stays the one under way, so reads go on leaving it out.
func (s *Store) fail(b *batch, cause error) {
	slog.Error("the disk failed a write, so writes are refused; check the disk, and restart seq62", "folder", s.engine.folder.dir, "error", firstLine(cause))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = errDiskFailed.Because(cause)
	b.err, s.pending.err = s.ended, s.ended
	close(s.pending.done)
	s.pending = newBatch(s.pending.serial+1, 0)
}
