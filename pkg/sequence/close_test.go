package sequence_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/itemkey"
	"github.com/seq62/seq62/pkg/store/storetest"
	"github.com/seq62/seq62/test/dataset"
	"github.com/seq62/seq62/test/history"
)

const periodClosed = "period_closed"

var (
	byCustomer = contract.Sequence{Reset: "month", Format: "{GROUP}-{PERIOD}-{N}"}
	closedBy   = contract.Actor{ID: "k1", Name: "books"}
	allOctober = contract.CloseRequest{CounterName: october, AllGroups: true, Reason: "why"}
	octoberOfA = contract.CloseRequest{CounterName: contract.CounterName{Group: "A", Period: "2026-10"}, Reason: "why"}
)

func in(group, month string) contract.NextRequest {
	return contract.NextRequest{Group: group, Date: month + "-01"}
}

func (s *server) closes(request contract.CloseRequest, want string) contract.CounterChange {
	s.Helper()
	change, err := s.Close(s.Context(), name, request, closedBy)
	if codeOf(err) != want {
		s.Fatalf("the close gave %v, want %s", err, want)
	}
	return change
}

func (s *server) reopens(request contract.CloseRequest, want string) {
	s.Helper()
	if _, err := s.Reopen(s.Context(), name, request, closedBy); codeOf(err) != want {
		s.Fatalf("the reopen gave %v, want %s", err, want)
	}
}

func (s *server) closings(period string) []contract.Closing {
	return must(s.Closings(s.Context(), name, contract.ClosingsRequest{Period: period})).Items
}

func (s *server) counters(request contract.CountersRequest) (all []contract.Counter) {
	for first := true; first || request.Cursor != ""; first = false {
		page := must(s.Counters(s.Context(), name, request))
		all, request.Cursor = append(all, page.Items...), page.NextCursor
	}
	return all
}

func to(prefix string) func(store.Write) bool {
	return func(write store.Write) bool { return strings.HasPrefix(write.Key.Partition, prefix) }
}

func TestNothingIsIssuedAfterACloseForAllGroupsThatNewGroupsRace(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, items store.Store) {
		for mode, callers := range map[string]int{contract.Gapless: 64, contract.Fast: dataset.Size(16, 64)} {
			storetest.Load(t, items, nil)
			definition := byCustomer
			definition.Mode = mode
			closer := serve(t, items).define(definition)
			var all sync.WaitGroup
			var issued sync.Map
			var count atomic.Int64
			underWay := make(chan struct{})
			for caller := range callers {
				all.Go(func() {
					s := closer.another()
					for n := 0; ; n++ {
						group, key := fmt.Sprint("g", caller, ".", n), ""
						if mode == contract.Gapless {
							key = group
						}
						if _, err := s.Next(t.Context(), name, key, in(group, "2026-10")); err != nil {
							if codeOf(err) != periodClosed {
								t.Error(err)
							}
							return
						}
						if issued.Store(group, true); count.Add(1) == int64(callers/4) {
							close(underWay)
						}
					}
				})
			}
			<-underWay
			closer.closes(allOctober, history.OK)
			used := func() (groups []string) {
				for _, c := range closer.counters(contract.CountersRequest{}) {
					if !c.Closed {
						t.Errorf("%s is open", c.Group)
					}
					if c.Last > 0 {
						groups = append(groups, c.Group)
					}
				}
				return groups
			}
			atClose := used()
			if mode == contract.Gapless {
				seal := must(sealPeriod(t.Context(), closer.Service, "2026-10"))
				report := must(verifyFile(must(recordOf(t.Context(), closer.Service, "2026-10")), seal))
				if int(report.Held) != len(atClose) || len(report.Open) > 0 {
					t.Errorf("%d groups had a number at the close, and the seal has %+v", len(atClose), report)
				}
			}
			all.Wait()
			var answered []string
			for group := range issued.Range {
				answered = append(answered, fmt.Sprint(group))
			}
			slices.Sort(answered)
			if diff := cmp.Diff(answered, atClose) + cmp.Diff(atClose, used()); diff != "" {
				t.Errorf("in %s mode, the groups with a number differ from those at the close:\n%s", mode, diff)
			}
		}
	})
}

func TestTheLatestClosingThatCoversACounterDecides(t *testing.T) {
	s := defined(t, byCustomer)
	s.gives("a", in("A", "2026-09"), "A-2026-09-1")
	s.gives("b", in("B", "2026-11"), "B-2026-11-1")
	wide := allOctober
	wide.Earlier = true
	if changed := s.closes(wide, history.OK).Changed; changed != 1 {
		t.Errorf("it changed %d counters", changed)
	}
	s.closes(wide, history.OK)
	s.gives("a", in("A", "2026-09"), "A-2026-09-1")
	for _, request := range []contract.NextRequest{in("A", "2026-09"), in("A", "2026-10"), in("new", "2026-10"), in("new", "1999-01")} {
		s.gives("c", request, periodClosed)
		if _, err := s.Peek(t.Context(), name, contract.PeekRequest{Group: request.Group, Date: request.Date}); codeOf(err) != periodClosed {
			t.Errorf("a peek at %v gave %v", request, err)
		}
	}
	if counters := s.counters(contract.CountersRequest{}); len(counters) != 2 {
		t.Errorf("refused requests left counters: %v", counters)
	}
	s.gives("c", in("new", "2026-11"), "new-2026-11-1")

	s.reopens(contract.CloseRequest{CounterName: octoberOfA.CounterName, Reason: " "}, "invalid")
	s.reopens(octoberOfA, history.OK)
	s.reopens(octoberOfA, history.OK)
	s.gives("d", in("A", "2026-10"), "A-2026-10-1")
	s.gives("e", in("B", "2026-10"), periodClosed)
	s.reopens(allOctober, history.OK)
	s.gives("e", in("B", "2026-10"), "B-2026-10-1")
	s.gives("f", in("B", "2026-09"), periodClosed)
	s.closes(wide, history.OK)
	s.gives("f", in("A", "2026-10"), periodClosed)

	closed := contract.Closing{Generation: 1, Event: contract.Closed, Period: "2026-10", Earlier: true, AllGroups: true, Reason: "why", By: closedBy, At: s.now}
	again := closed
	again.Generation = 4
	if diff := cmp.Diff([]contract.Closing{closed, again}, s.closings("2026-09")); diff != "" || len(s.closings("2026-10")) != 4 || len(s.closings("2026-11")) != 0 {
		t.Errorf("the closings are %v\n%s", s.closings(""), diff)
	}
	s.checkNames("")
}

func TestACloseStopsACounterThatIsJustStarting(t *testing.T) {
	for writes := range 2 { // before its item, and before its mark
		s := defined(t, byCustomer)
		s.gives("z", in("Z", "2026-10"), "Z-2026-10-1")
		s.store.beforeWrite = func(write store.Write) error {
			if to(itemkey.CounterPrefix)(write) {
				if writes--; writes == -1 {
					s.another().closes(allOctober, history.OK)
				}
			}
			return nil
		}
		s.gives("a", in("A", "2026-10"), periodClosed)
	}
}

func TestALateCloseUndoesNoReopen(t *testing.T) {
	for _, prefix := range []string{itemkey.ClosingPrefix, itemkey.LockPrefix, itemkey.CounterPrefix} {
		s := defined(t, byCustomer)
		s.gives("a", in("A", "2026-10"), "A-2026-10-1")
		land := s.delay(to(prefix))
		s.closes(allOctober, "unavailable")
		s.reopens(allOctober, history.OK)
		land()
		s.gives("b", in("A", "2026-10"), "A-2026-10-2")
		s.gives("c", in("B", "2026-10"), "B-2026-10-1")
	}
}

func TestALateReopenUndoesNoClose(t *testing.T) {
	for _, request := range []contract.CloseRequest{octoberOfA, allOctober} {
		s := defined(t, byCustomer)
		s.closes(octoberOfA, history.OK)
		s.closes(request, history.OK)
		land := s.delay(to(itemkey.CounterPrefix))
		s.reopens(octoberOfA, "unavailable")
		s.closes(request, history.OK)
		land()
		s.gives("a", in("A", "2026-10"), periodClosed)
	}
}

func TestASlowReopenDoesNotOpenANewCounterAfterALaterClose(t *testing.T) {
	s := defined(t, byCustomer)
	s.gives("z", in("Z", "2026-10"), "Z-2026-10-1")
	starter := s.another()
	putItem := starter.delay(to(itemkey.CounterPrefix))
	starter.gives("a", in("A", "2026-10"), "unavailable")
	s.before(itemkey.LockPrefix, func() error {
		s.another().closes(allOctober, history.OK)
		putItem()
		return nil
	})
	s.reopens(allOctober, history.OK)
	s.gives("a", in("A", "2026-10"), periodClosed)
}

func TestAReleasedNumberKeepsItsCounterOpen(t *testing.T) {
	reusing := byCustomer
	reusing.Reuse = true
	for _, request := range []contract.CloseRequest{octoberOfA, allOctober} {
		for _, during := range []bool{false, true} {
			s := defined(t, reusing)
			s.gives("a", in("A", "2026-10"), "A-2026-10-1")
			release := func() error {
				_, err := s.another().Release(t.Context(), name, contract.ReleaseRequest{Key: "a"})
				return err
			}
			if during {
				s.before(itemkey.CounterPrefix, release)
			} else {
				s.does(release)
			}
			if s.closes(request, "released_waiting"); !during {
				s.gives("new", in("B", "2026-10"), "B-2026-10-1")
			}
			s.gives("b", in("A", "2026-10"), "A-2026-10-1")
			s.closes(request, history.OK)
			s.gives("c", in("A", "2026-10"), periodClosed)
		}
	}
}

func TestADryRunSaysWhatWouldHappenAndWritesNothing(t *testing.T) {
	s := defined(t, byCustomer)
	s.gives("a", in("A", "2026-10"), "A-2026-10-1")
	s.store.beforeWrite = func(write store.Write) error { return fmt.Errorf("a write to %v", write.Key) }
	advance := func(next contract.Number) (contract.CounterChange, error) {
		return s.Advance(t.Context(), name, contract.AdvanceRequest{CounterName: octoberOfA.CounterName, Next: &next, DryRun: true})
	}
	closing := func(period string) contract.CounterChange {
		return s.closes(contract.CloseRequest{CounterName: contract.CounterName{Period: period}, AllGroups: true, DryRun: true}, history.OK)
	}
	for _, c := range []struct {
		got              contract.CounterChange
		summary, warning string
	}{
		{must(advance(1042)), `from 2 to 1041 in invoice 2026-10 for the group "A"`, "has not ended"},
		{must(advance(2)), "Changes nothing", ""},
		{closing("2026-09"), "not closed yet: 0", ""},
		{closing("2026-10"), "not closed yet: 1", "has not ended"},
		{closing("2027-10"), "Closes invoice 2027-10 for all groups", "has not begun"},
	} {
		if !c.got.DryRun || !strings.Contains(c.got.Summary, c.summary) || !strings.Contains(c.got.Warning, c.warning) || (c.warning == "") != (c.got.Warning == "") {
			t.Errorf("got %+v, want %q and %q", c.got, c.summary, c.warning)
		}
	}
	if _, err := advance(1); codeOf(err) != "out_of_order" {
		t.Errorf("an advance backwards gave %v", err)
	}
}

func TestARecoveryKeepsACloseThatAnyItemShows(t *testing.T) {
	for _, kept := range []string{itemkey.ClosingPrefix, itemkey.LockPrefix, itemkey.CounterPrefix} {
		s := defined(t, byCustomer)
		s.gives("a", in("A", "2026-10"), "A-2026-10-1")
		isKept := func(row store.Row) bool { return itemkey.Prefix(row.Key) == kept }
		torn := slices.DeleteFunc(storetest.All(t, s.store), isKept)
		s.closes(allOctober, history.OK)
		storetest.Load(t, s.store, append(torn, slices.DeleteFunc(storetest.All(t, s.store), func(row store.Row) bool { return !isKept(row) })...))
		if kept != itemkey.ClosingPrefix {
			s.checkNames("which is gone")
		}
		s.recovers()
		s.checkNames("")
		must(s.Resume(t.Context(), name))
		if s.gives("b", in("A", "2026-10"), periodClosed); kept != itemkey.CounterPrefix {
			s.gives("b", in("B", "2026-10"), periodClosed)
		}
		s.reopens(allOctober, history.OK)
		s.gives("b", in("A", "2026-10"), "A-2026-10-2")
		if closings := s.closings("2026-10"); len(closings) != 2 || closings[0].Event != contract.Closed {
			t.Errorf("with %s kept, the closings are %v", kept, closings)
		}
	}
}

func TestAClosingThatCannotBeDecodedIsNamedAndMended(t *testing.T) {
	s := defined(t, byCustomer)
	s.closes(allOctober, history.OK)
	must(s.store.Write(t.Context(), store.Update(itemkey.Closing(name, 1), store.Remove("event"))))
	s.checkNames("cannot be decoded")
	s.recovers()
	if s.checkNames(""); s.closings("")[0].By != closedBy {
		t.Errorf("the closings are %v", s.closings(""))
	}
}
