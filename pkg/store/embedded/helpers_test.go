package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/seq62/seq62/pkg/store"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

func key(sort string) store.Key { return store.Key{Partition: "p", Sort: sort} }

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

var smallSizes = sizes{memtable: 32 << 10, cache: 1 << 20, headroom: 1 << 20, reserve: 1 << 10, logStep: 16 << 10}

// roomy is a file system in memory that says it has room.
type roomy struct{ vfs.FS }

func (roomy) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: 1 << 40}, nil
}

func inMemory(disk vfs.FS) folder {
	return folder{fs: roomy{disk}, dir: "/var/data", sizes: smallSizes, identify: func(path string) (identity, error) {
		_, err := disk.Stat(path)
		return identity{}, err
	}}
}

func smallOnDisk(dir string) folder {
	f := onDisk(dir)
	f.sizes = smallSizes
	return f
}

// before runs a step before each use of the folder's files. If it returns an error, the use fails.
func (f folder) before(step func(errorfs.Op) error) folder {
	f.fs = errorfs.Wrap(f.fs, errorfs.InjectorFunc(step))
	return f
}

func isLogSync(op errorfs.Op) bool { return op.Kind == errorfs.OpFileSyncData && isLog(op.Path) }

func changesAFile(op errorfs.Op) bool {
	return op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileClose && op.Kind != errorfs.OpFilePreallocate
}

func opened(t *testing.T, f folder) *Store {
	t.Helper()
	s := must(f.open(true))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// sample is an item that is in the index and expires, and takes some room.
func sample(i int) store.Row {
	name := fmt.Sprintf("%05d", i)
	return store.Row{Key: key(name), Item: store.Item{}.With("text", store.String(strings.Repeat(name, 20))).
		With(store.IndexPartition, store.String("list")).With(store.IndexSort, store.String(name)).With(store.Expires, store.Number(1<<40+int64(i)))}
}

func putSamples(ctx context.Context, s store.Store, from, to int) error {
	_, err := store.Together(ctx, s, func(view store.Store) (result store.Result, err error) {
		for i := from; i < to && err == nil; i++ {
			result, err = view.Write(ctx, store.Put(sample(i).Key, sample(i).Item))
		}
		return result, err
	})
	return err
}

func scanned(ctx context.Context, s *Store) (rows []store.Row, err error) {
	for row, err := range s.scan(ctx) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// copyOf is for a hook that holds back further writes. Another goroutine's write may be past
// the hook already, and rename or remove a file during the copy, which then starts again.
func copyOf(t *testing.T, dir string) string {
	for try := 1; ; try++ {
		copied := filepath.Join(t.TempDir(), "copy")
		if err := os.CopyFS(copied, os.DirFS(dir)); !errors.Is(err, os.ErrNotExist) || try == 10 {
			succeed(err)
			return copied
		}
	}
}

// briefly is a context that gives a commit a moment, which a stalled one does not use.
func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
