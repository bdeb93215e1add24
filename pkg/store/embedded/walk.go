package embedded

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"

	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/packed"
)

// readsBeforeWalk is how many keys in a row must have risen. That does not happen by chance.
const readsBeforeWalk = 16

// walk serves a writer that reads items in the order of their keys, as the click fold does.
// An iterator steps from one to the next in a fraction of the time that a search takes.
//
// Invariant: the iterator shows all that is on disk, since each commit ends the walk before
// its batch is forgotten. The store's lock guards it, together with the engine's for reading.
type walk struct {
	last   []byte
	risen  int
	cursor *pebble.Iterator // nil until enough keys have risen
}

// getForWriter is get for whoever holds the store's lock.
func (e *engine) getForWriter(key store.Key) (store.Item, error) {
	return e.getBy(key, e.walk.find)
}

func (w *walk) find(db *pebble.DB, key []byte) (item store.Item, err error) {
	if bytes.Compare(key, w.last) <= 0 {
		w.end()
	}
	w.last = append(w.last[:0], key...)
	if w.risen++; w.risen < readsBeforeWalk {
		return search(db, key)
	}
	if w.cursor == nil {
		if w.cursor, err = db.NewIter(nil); err != nil {
			return nil, err
		}
	}
	if !w.cursor.SeekGE(key) || !bytes.Equal(w.cursor.Key(), key) {
		return nil, w.cursor.Error()
	}
	value, err := w.cursor.ValueAndErr()
	if err != nil {
		return nil, err
	}
	return packed.Item(value)
}

// endWalk is for whoever holds the store's lock.
func (e *engine) endWalk() {
	e.mu.RLock()
	defer e.mu.RUnlock()
	e.walk.end()
}

func (w *walk) end() {
	if w.cursor != nil {
		_ = w.cursor.Close() // whoever met an error has got it
	}
	w.cursor, w.risen = nil, 0
}
