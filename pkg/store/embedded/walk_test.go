package embedded

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/seq62/seq62/pkg/store"
)

// The items are too large for lately, and their changes reach the disk during a walk.
func TestAWriterThatReadsInOrderFindsTheLatestItems(t *testing.T) {
	seed := rand.Uint64()
	random, ctx, s := rand.New(rand.NewPCG(seed, 0)), t.Context(), opened(t, inMemory(vfs.NewMem()))
	numbered := func(i int) store.Key { return key(fmt.Sprintf("%04d", i)) }
	want, walked := map[store.Key]store.Item{}, 0
	for round := range 10 {
		writer, syncAt := s.begin(), random.IntN(250)
		for range 100 {
			at := numbered(random.IntN(500))
			write := store.Put(at, store.Item{}.With("text", store.String(fmt.Sprint(round, strings.Repeat("x", maxLatelySize)))))
			if random.IntN(4) == 0 {
				write = store.Delete(at)
			}
			want[at] = must(writer.Write(ctx, write)).Item
		}
		for i := range 500 {
			if i == syncAt {
				succeed(writer.Sync(ctx))
			}
			at := numbered(i)
			if got := must(s.begin().Get(ctx, at, store.Strong)); !slices.Equal(got, want[at]) {
				t.Fatalf("seed %d, round %d, item %d: got %.40v, want %.40v", seed, round, i, got, want[at])
			}
			s.mu.Lock()
			if s.engine.walk.cursor != nil {
				walked++
			}
			s.mu.Unlock()
		}
	}
	if walked < 500 {
		t.Errorf("seed %d: only %d reads walked", seed, walked)
	}
}
