package sequence_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/contract/apperr"
	"github.com/seq62/seq62/pkg/sequence"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/itemkey"
	"github.com/seq62/seq62/pkg/store/recent"
	"github.com/seq62/seq62/pkg/store/storetest"
)

const name = "invoice"

// watched is a store that calls a hook before each write, and counts what queries read.
type watched struct {
	store.Store
	beforeWrite          func(store.Write) error
	counting             sync.Mutex
	queries, rows, bytes int
}

func (w *watched) Write(ctx context.Context, write store.Write) (store.Result, error) {
	if w.beforeWrite != nil {
		if err := w.beforeWrite(write); err != nil {
			return store.Result{}, err
		}
	}
	return w.Store.Write(ctx, write)
}

func (w *watched) Query(ctx context.Context, query store.Query) (store.Page, error) {
	page, err := w.Store.Query(ctx, query)
	w.counting.Lock()
	defer w.counting.Unlock()
	w.queries, w.rows = w.queries+1, w.rows+len(page.Rows)
	for _, row := range page.Rows {
		w.bytes += store.Size(row.Key, row.Item)
	}
	return page, err
}

// server is one process, with a clock that stands at the last second of October.
type server struct {
	*testing.T
	*sequence.Service
	store *watched
	now   time.Time
}

func serve(t *testing.T, s store.Store) *server {
	server := &server{T: t, store: &watched{Store: s}, now: time.Date(2026, 10, 31, 23, 59, 59, 0, time.UTC)}
	server.Service = sequence.New(server.store, func() time.Time { return server.now })
	return server
}

func defined(t *testing.T, spec contract.Sequence) *server {
	return serve(t, &storetest.Memory{}).define(spec)
}

func (s *server) another() *server { return serve(s.T, s.store.Store) }

func (s *server) define(spec contract.Sequence) *server {
	s.Helper()
	if _, _, err := s.Define(s.Context(), name, spec); err != nil {
		s.Fatal(err)
	}
	return s
}

// gives checks a key's first value, or the code of its error.
func (s *server) gives(key string, request contract.NextRequest, want string) {
	s.Helper()
	numbers, err := s.Next(s.Context(), name, key, request)
	if err != nil {
		numbers.Value = apperr.From(err).Code
	}
	if numbers.Value != want {
		s.Errorf("%s got %q (%v), want %q", key, numbers.Value, err, want)
	}
}

// once runs step just before the next write that matches. A request may make several writes at the same time.
func (s *server) once(matches func(store.Write) bool, step func(store.Write) error) {
	var ran atomic.Bool
	s.store.beforeWrite = func(write store.Write) error {
		if !matches(write) || ran.Swap(true) {
			return nil
		}
		return step(write)
	}
}

// before runs step once, just before the next write to a partition with that prefix.
func (s *server) before(prefix string, step func() error) {
	s.once(to(prefix), func(store.Write) error { return step() })
}

// delay fails the next write that matches, and returns a step that lands it after all.
func (s *server) delay(matches func(store.Write) bool) (land func()) {
	var late store.Write
	s.once(matches, func(write store.Write) error {
		late = write
		return lost()
	})
	return func() { must(s.store.Write(s.Context(), late)) }
}

func anyWrite(store.Write) bool { return true }

func lost() error { return store.ErrUnavailable }

var (
	undated  contract.NextRequest
	november = contract.NextRequest{Date: "2026-11-01"}
	october  = contract.CounterName{Period: "2026-10"}
	monthly  = contract.Sequence{Reset: "month"}
)

func TestAKeySentAgainAfterMidnightStaysInItsMonth(t *testing.T) {
	for first, lostAt := range map[string]string{"answered": "", "stored": itemkey.CounterPrefix, "numbered": itemkey.LedgerPrefix} {
		t.Run("once "+first, func(t *testing.T) {
			s, want := defined(t, monthly), "2026-10-1"
			if lostAt != "" {
				s.before(lostAt, lost)
				want = "unavailable"
			}
			s.gives("a", undated, want)
			s.now = s.now.Add(2 * time.Second)
			s.gives("a", undated, "2026-10-1")
			s.gives("b", undated, "2026-11-1")
		})
	}
}

func TestAKeyWhoseIntentIsForAClosedMonthIsFreeAgain(t *testing.T) {
	s := defined(t, monthly)
	s.before(itemkey.CounterPrefix, lost)
	s.gives("a", undated, "unavailable")
	s.gives("a", november, "key_mismatch")
	must(s.Close(t.Context(), name, contract.CloseRequest{CounterName: october}, contract.Actor{}))
	s.gives("a", november, "2026-11-1")
	if audit := must(s.Audit(t.Context(), name, contract.LedgerRequest{CounterName: october})); !*audit.OK || audit.Last != 0 {
		t.Errorf("October's audit is %+v", audit)
	}
}

func TestARequestRefusedJustAfterMidnightGetsTheNewDay(t *testing.T) {
	for mode, key := range map[string]string{contract.Gapless: "a", contract.Fast: ""} {
		s := defined(t, contract.Sequence{Mode: mode, Chronological: true, Format: "{DD}-{N}"})
		s.before(itemkey.CounterPrefix, func() error {
			s.now = s.now.Add(2 * time.Second)
			s.gives(strings.ToUpper(key), undated, "01-1")
			return nil
		})
		s.gives(key, undated, "01-2")
	}
}

func TestAnOldDefinitionStartsNoSecondSeries(t *testing.T) {
	old, current := contract.Sequence{Format: "old-{N}"}, contract.Sequence{Format: "new-{PERIOD}-{N}", Reset: "year"}
	t.Run("in a process that read it before the change", func(t *testing.T) {
		s := defined(t, old)
		must(s.Peek(t.Context(), name, contract.PeekRequest{}))
		s.before(itemkey.Sequences, func() error {
			s.another().define(current).gives("b", undated, "new-2026-1")
			return nil
		})
		s.gives("a", undated, "new-2026-2")
	})
	t.Run("when the first issue comes during a change", func(t *testing.T) {
		s := defined(t, current)
		s.before(itemkey.Sequences, func() error {
			s.another().gives("b", undated, "new-2026-1")
			return nil
		})
		if _, _, err := s.Define(t.Context(), name, old); err == nil || apperr.From(err).Code != "sequence_in_use" {
			t.Errorf("the change gave %v", err)
		}
		s.gives("a", undated, "new-2026-2")
	})
}

func TestANewMaxReachesEveryProcessWithinTheCachesLifetime(t *testing.T) {
	s := defined(t, contract.Sequence{Max: new(contract.Number(1))})
	s.gives("a", undated, "1")
	s.gives("b", undated, "exhausted")
	s.another().define(contract.Sequence{})
	s.now = s.now.Add(recent.Lifetime)
	s.gives("b", undated, "2")
}

func TestAReleaseThatWasRefusedDoesNotLandLater(t *testing.T) {
	s := defined(t, contract.Sequence{Reuse: true})
	s.gives("a", undated, "1")
	s.gives("full", contract.NextRequest{Count: new(contract.MaxReleased)}, "2")
	land := s.delay(anyWrite)
	for _, step := range []struct{ key, code string }{{"a", "unavailable"}, {"full", ""}, {"a", "too_many_released"}} {
		if _, err := s.Release(t.Context(), name, contract.ReleaseRequest{Key: step.key}); (err == nil) != (step.code == "") || err != nil && apperr.From(err).Code != step.code {
			t.Fatalf("releasing %s gave %v, want %q", step.key, err, step.code)
		}
	}
	s.gives("b", undated, "2")
	land()
	s.gives("a", undated, "1")
}
