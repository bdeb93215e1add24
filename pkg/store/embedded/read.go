package embedded

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/packed"
)

// The first byte of each key in Pebble.
const (
	expirySpace = 'e' // expiry time and key → key
	itemSpace   = 'i' // key → item
	indexSpace  = 'x' // index partition and sort → key
)

func appendKey(buf []byte, space byte, key store.Key) []byte {
	return packed.AppendKey(append(buf, space), key)
}

func appendExpiry(buf []byte, expires int64, key store.Key) []byte {
	return packed.AppendExpiry(append(buf, expirySpace), expires, key)
}

func (e *engine) get(key store.Key) (store.Item, error) { return e.getBy(key, search) }

// getBy asks find, unless the filter knows that there is no such item.
func (e *engine) getBy(key store.Key, find func(*pebble.DB, []byte) (store.Item, error)) (item store.Item, err error) {
	err = e.read(func(db *pebble.DB) (err error) {
		at := appendKey(make([]byte, 0, len(key.Partition)+len(key.Sort)+3), itemSpace, key)
		if e.keys.lacks(at) {
			return nil
		}
		if item, err = find(db, at); item == nil && err == nil {
			e.keys.missed()
		}
		return err
	})
	return item, err
}

func search(db *pebble.DB, key []byte) (store.Item, error) {
	value, held, err := db.Get(key)
	if err == pebble.ErrNotFound { //nolint:errorlint // it is never wrapped, and errors.Is is slow on it
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	item, err := packed.Item(value)
	return item, cmp.Or(err, held.Close())
}

// boundsOf is the part of the query's partition that lies after its start.
func boundsOf(query store.Query) *pebble.IterOptions {
	space := byte(itemSpace)
	if query.Index {
		space = indexSpace
	}
	from, to := "", "\xff" // which sorts after all UTF-8
	if query.After != "" && query.Descending {
		to = query.After
	} else if query.After != "" {
		from = query.After + "\x00"
	}
	return &pebble.IterOptions{
		LowerBound: appendKey(nil, space, store.Key{Partition: query.Partition, Sort: from}),
		UpperBound: appendKey(nil, space, store.Key{Partition: query.Partition, Sort: max(from, to)}),
	}
}

func readPage(db *pebble.DB, query store.Query) (page store.Page, err error) {
	entries, err := db.NewIter(boundsOf(query))
	if err != nil {
		return page, err
	}
	defer func() { err = cmp.Or(entries.Close(), err) }()
	items := entries
	if query.Index { // a clone reads the same moment
		if items, err = entries.Clone(pebble.CloneOptions{IterOptions: &pebble.IterOptions{}}); err != nil {
			return page, err
		}
		defer func() { err = cmp.Or(items.Close(), err) }()
	}
	first, next := entries.First, entries.Next
	if query.Descending {
		first, next = entries.Last, entries.Prev
	}
	size, itemKey := 0, []byte{itemSpace}
	for found := first(); found; found = next() {
		if page.More = size >= store.MaxPageSize || query.Limit > 0 && len(page.Rows) == query.Limit; page.More {
			break
		}
		if query.Index {
			itemKey = append(itemKey[:1], entries.Value()...)
			if !items.SeekGE(itemKey) || !bytes.Equal(items.Key(), itemKey) {
				return page, errors.New("the index names an item that is missing")
			}
		}
		row, err := packed.Row(items.Key()[1:], items.Value())
		if err != nil {
			return page, cmp.Or(items.Error(), err)
		}
		page.Rows, size = append(page.Rows, row), size+len(items.Key())+len(items.Value())
	}
	return page, nil
}
