package embedded

import (
	"context"

	"github.com/seq62/seq62/pkg/store"
)

// maxPending is how many items a batch takes before its writers wait for it.
const maxPending = 2048

// view sees the writes that are not on disk yet, and remembers the latest batch
// that it depends on.
type view struct {
	store *Store
	needs *batch
}

func (s *Store) begin() *view { return &view{store: s} }

// Mark uses the store itself as the key, so that no other store takes the mark for its own.
func (v *view) Mark(ctx context.Context) context.Context { return context.WithValue(ctx, v.store, v) }

// viewOf returns the view that marked the context, or nil.
func (s *Store) viewOf(ctx context.Context) *view {
	v, _ := ctx.Value(s).(*view)
	return v
}

func (v *view) Get(_ context.Context, key store.Key, _ store.Consistency) (store.Item, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	v.store.mu.Lock()
	defer v.store.mu.Unlock()
	return v.latest(key)
}

// batches returns those that are not on disk, the later first. The second may be nil. The caller holds the lock.
func (s *Store) batches() [2]*batch { return [...]*batch{s.pending, s.committing.Load()} }

// latest looks for the item in the batches, then on disk. The caller holds the lock.
func (v *view) latest(key store.Key) (store.Item, error) {
	for _, b := range v.store.batches() {
		if b == nil {
			continue
		}
		if change := b.find(key); change != nil {
			v.dependOn(b)
			return change.after, nil
		}
	}
	if item, known := v.store.lately.get(key); known {
		return item, nil
	}
	item, err := v.store.engine.getForWriter(key)
	if err != nil {
		return nil, err
	}
	v.store.lately.note(key, item)
	return item, nil
}

func (v *view) dependOn(b *batch) {
	if v.needs == nil || b.serial > v.needs.serial {
		v.needs = b
	}
}

func (v *view) Write(ctx context.Context, write store.Write) (store.Result, error) {
	if err := write.Key.Check(); err != nil {
		return store.Result{}, err
	}
	if err := ctx.Err(); err != nil {
		return store.Result{}, store.ErrUnavailable.Because(err)
	}
	result, full, err := v.apply(write)
	if full {
		err = v.Sync(ctx)
	}
	return result, err
}

func (v *view) apply(write store.Write) (result store.Result, full bool, err error) {
	s := v.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended != nil {
		return result, false, s.ended
	}
	before, err := v.latest(write.Key)
	if err != nil {
		return result, false, err
	}
	if result, err = write.Apply(before); err != nil || !result.Applied {
		return result, false, err // a failed condition needs no room
	}
	if err := s.engine.disk.refusal(); err != nil {
		return store.Result{}, false, err
	}
	s.pending.record(write.Key, before, result.Item)
	v.dependOn(s.pending)
	return result, len(s.pending.changes) >= maxPending, nil
}

// syncPartition waits until every write so far that the query could see is on disk.
func (v *view) syncPartition(ctx context.Context, query store.Query) error {
	v.store.mu.Lock()
	touched := false
	for _, b := range v.store.batches() {
		if b != nil && b.touches(query) {
			v.dependOn(b)
			touched = true
		}
	}
	v.store.mu.Unlock()
	if !touched {
		return nil
	}
	return v.Sync(ctx)
}

func (v *view) Sync(ctx context.Context) error {
	if v.needs == nil {
		return nil
	}
	v.store.askForCommit()
	return v.needs.wait(ctx)
}
