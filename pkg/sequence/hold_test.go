package sequence_test

import (
	"strings"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/itemkey"
)

func TestAHeldSequenceGivesNoNewNumberUntilItIsResumed(t *testing.T) {
	onEmptied(t, map[string]func(*server){
		"gapless": func(s *server) {
			s.takes(1, 2, 1)
			s.recovers()
			other := s.another()
			other.gives("new", undated, "on_hold")
			other.gives("k1", undated, "1")
			must(s.Void(s.Context(), name, contract.VoidRequest{Key: "k2"}))
			must(s.Advance(s.Context(), name, contract.AdvanceRequest{Next: new(contract.Number(7))}))
			if s.define(contract.Sequence{}); !must(s.Get(s.Context(), name)).Held {
				s.Error("defining it again ended the hold")
			}
			for range 2 {
				if must(s.Resume(s.Context(), name)).Held {
					s.Error("it is still held")
				}
			}
			other.gives("new", undated, "7")
		},
		"fast": func(s *server) {
			s.define(contract.Sequence{Mode: contract.Fast}).gives("", undated, "1")
			s.recovers()
			s.gives("", undated, "on_hold")
			if _, err := s.Lease(s.Context(), name, "", contract.LeaseRequest{}); codeOf(err) != "on_hold" {
				s.Errorf("a lease gave %v", err)
			}
			must(s.Resume(s.Context(), name))
			s.gives("", undated, "2")
		},
	})
}

func TestANewSequenceStartsHeldForThirtyDays(t *testing.T) {
	const thirtyDays = 30 * 24 * time.Hour
	for wait, want := range map[time.Duration]string{0: "on_hold", thirtyDays - time.Second: "on_hold", thirtyDays: "1"} {
		s := defined(t, contract.Sequence{})
		must(s.store.Write(t.Context(), store.Delete(itemkey.Sequence(name))))
		s.recovers()
		s.now = s.now.Add(wait)
		s.define(contract.Sequence{}).gives("a", undated, want)
	}
}

func TestALateResumeDoesNotEndALaterHold(t *testing.T) {
	s := defined(t, contract.Sequence{})
	s.recovers()
	var late store.Write
	s.once(anyWrite, func(write store.Write) error {
		late = write
		return nil
	})
	must(s.Resume(t.Context(), name))
	s.recovers()
	must(s.store.Write(t.Context(), late))
	s.gives("a", undated, "on_hold")
}

func TestOnlyANumberFromAfterTheRecoveryCanBeReleased(t *testing.T) {
	s := defined(t, contract.Sequence{Reuse: true})
	s.gives("old", undated, "1")
	s.recovers()
	s.now = s.now.Add(time.Second)
	must(s.Resume(t.Context(), name))
	s.gives("new", undated, "2")
	for key, want := range map[string]string{"old": "reuse_off", "new": "ok"} {
		if _, err := s.Release(t.Context(), name, contract.ReleaseRequest{Key: key}); codeOf(err) != want {
			t.Errorf("releasing %s gave %v, want %s", key, err, want)
		}
	}
	s.gives("next", undated, "2")
}

func TestNumbersWhoseDefinitionIsLostWaitForIt(t *testing.T) {
	s := defined(t, contract.Sequence{})
	s.takes(1, 3, 1)
	must(s.store.Write(t.Context(), store.Delete(itemkey.Sequence(name))))
	s.checkNames("its sequence has no definition")
	if notes := s.recovers(); !strings.Contains(notes, "Define it again") {
		t.Errorf("the recovery said %s", notes)
	}
	s.gives("new", undated, "not_found")
	s.define(contract.Sequence{})
	if _, err := s.Resume(t.Context(), name); codeOf(err) != needsRecovery {
		t.Errorf("a resume gave %v", err)
	}
	s.goesOnAt("4")
	s.gives("k2", undated, "2")
}

func TestADefinitionFromBeforeTheFirstNumberCanBeCorrected(t *testing.T) {
	s, current := defined(t, contract.Sequence{}), contract.Sequence{Start: new(contract.Number(100))}
	old := must(s.store.Get(t.Context(), itemkey.Sequence(name), store.Strong))
	s.define(current).takes(100, 101, 1)
	must(s.store.Write(t.Context(), store.Put(itemkey.Sequence(name), old)))
	if notes := s.recovers(); !strings.Contains(notes, "from before its first number") {
		t.Errorf("the recovery said %s", notes)
	}
	s.define(current).goesOnAt("102")
	if audit := s.fullAudit(); audit.Skipped != 0 {
		t.Errorf("the audit is %+v", audit)
	}
}
