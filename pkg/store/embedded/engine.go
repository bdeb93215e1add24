package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// engine is Pebble on its folder, from the checks before it opens to the note after it closes.
type engine struct {
	folder folder
	name   string // of its folder, within the data folder
	disk   *disk
	keys   *keyFilter
	walk   walk

	place    string
	renewing sync.Mutex
	written  atomic.Bool // since the witness was renewed

	reported atomic.Int64 // when a failure was last logged, in Unix time

	// Reads share mu, since Pebble panics if it is used after it has closed.
	mu        sync.RWMutex
	db        *pebble.DB // nil once closed
	readOnly  bool       // it was opened on a full disk
	snapshots map[*pebble.Snapshot]bool
}

func (e *engine) path(names ...string) string { return e.folder.path(e.name, filepath.Join(names...)) }

func openEngine(f folder, name string) (*engine, error) {
	e := &engine{folder: f, name: name, keys: newKeyFilter(), snapshots: map[*pebble.Snapshot]bool{}}
	e.disk = newDisk(f, e.path(reserveName))
	isNew := name != engineName
	if !isNew {
		if err := e.checkFiles(); err != nil {
			return nil, err
		}
	}
	var err error
	if e.place, err = e.findPlace(); err != nil {
		return nil, err
	}
	noRoom := e.disk.takeReserve()
	if noRoom != nil && (isNew || !isNoRoom(noRoom) && !errors.Is(noRoom, errFull)) {
		return nil, noRoom
	}
	if err := e.openPebble(noRoom != nil); err != nil {
		e.disk.releaseReserve()
		return nil, err
	}
	if noRoom != nil {
		e.disk.refuse()
	} else {
		e.disk.accept()
	}
	return e, nil
}

// openPebble needs no room on the disk if it opens for reading only.
func (e *engine) openPebble(readOnly bool) (err error) {
	if !readOnly {
		if err := e.forgetStop(); err != nil {
			return err
		}
		if err := e.renewWitness(); err != nil {
			return err
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = e.folder.explain(err)
		}
	}()
	options := e.options()
	options.ReadOnly = readOnly
	e.readOnly = readOnly
	e.db, err = pebble.Open(e.path(), options)
	return err
}

// checkRoom refuses writes when the disk is nearly full, and accepts them again when it is not.
func (e *engine) checkRoom() {
	if e.disk.refusal() == nil {
		e.disk.refuseIfLow()
	} else if e.disk.takeReserve() == nil && e.makeWritable() {
		e.disk.accept()
	}
}

// makeWritable opens Pebble again, if it was opened on a full disk. That waits until no scan is under way.
func (e *engine) makeWritable() bool {
	if !e.readOnly { // only this goroutine changes it
		return true
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.snapshots) > 0 {
		return false
	}
	err := e.closePebble()
	if err == nil {
		err = e.openPebble(false)
	}
	if err != nil {
		e.report(cmp.Or(e.openPebble(true), err))
	}
	return err == nil
}

func (e *engine) closePebble() error {
	db := e.db
	if db == nil {
		return nil
	}
	for snapshot := range e.snapshots {
		_ = snapshot.Close()
	}
	clear(e.snapshots)
	e.walk.end()
	e.db = nil
	return db.Close()
}

func (e *engine) close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	err := e.closePebble()
	e.disk.releaseReserve()
	if err != nil || e.readOnly {
		return err
	}
	if err = e.renewWitness(); err == nil {
		err = e.recordStop()
	}
	if isNoRoom(err) && e.name == engineName {
		return nil // all is stored, and the folder opens as after a crash
	}
	return err
}

// read runs a read, and words its error.
func (e *engine) read(read func(*pebble.DB) error) error {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.db == nil {
		return errClosed
	}
	if err := read(e.db); err != nil {
		return e.folder.explain(err)
	}
	return nil
}

// commit returns once the batch is on disk. Pebble panics at some failures of its log,
// and Apply would end the process at the others.
func (e *engine) commit(b *batch) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	e.written.Store(true)
	e.keys.addNew(b)
	entries := e.db.NewBatch()
	b.writeTo(entries)
	if err := e.db.ApplyNoSyncWait(entries, pebble.Sync); err != nil {
		return err
	}
	return cmp.Or(entries.SyncWait(), entries.Close())
}
