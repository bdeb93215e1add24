package sequence_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/record"
	"github.com/seq62/seq62/pkg/sequence"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/itemkey"
	"github.com/seq62/seq62/pkg/store/storetest"
	"github.com/seq62/seq62/test/history"
)

var bookkeeper = contract.Actor{ID: "b1", Name: "books"}

// sealPeriod takes steps until there is a seal.
func sealPeriod(ctx context.Context, s *sequence.Service, period string) (string, error) {
	for request := (contract.RecordRequest{PeriodName: contract.PeriodName{Period: period}}); ; {
		step, err := s.Seal(ctx, name, request, bookkeeper)
		if request.Cursor = step.NextCursor; err != nil || request.Cursor == "" {
			return step.Seal, err
		}
	}
}

func recordOf(ctx context.Context, s *sequence.Service, period string) (file []byte, err error) {
	for request := (contract.RecordRequest{PeriodName: contract.PeriodName{Period: period}}); ; {
		page, err := s.Record(ctx, name, request)
		if file, request.Cursor = append(file, page.Content...), page.NextCursor; err != nil || request.Cursor == "" {
			return file, err
		}
	}
}

func verifyFile(file []byte, seals ...string) (record.Report, error) {
	var parsed []record.NamedSeal
	for _, seal := range seals {
		parsed = append(parsed, record.NamedSeal{Seal: must(record.ParseSeal(seal))})
	}
	reports, err := record.Verify(bytes.NewReader(file), parsed)
	if err != nil {
		return record.Report{}, err
	}
	return reports[0], nil
}

func (s *server) seals() string {
	s.Helper()
	seal, err := sealPeriod(s.Context(), s.Service, "")
	if err != nil {
		s.Fatal(err)
	}
	return seal
}

func (s *server) verifies(seals ...string) record.Report {
	s.Helper()
	file := must(recordOf(s.Context(), s.Service, ""))
	report, err := verifyFile(file, seals...)
	if err != nil {
		s.Fatalf("%v in\n%.5000s", err, file)
	}
	return report
}

func (s *server) auditOf(group string, limit int) contract.Audit {
	request := contract.LedgerRequest{CounterName: contract.CounterName{Group: group}, Paging: contract.Paging{Limit: limit}}
	return must(history.FullAudit(s.Context(), s.Service, name, request))
}

// withBooks defines a sequence, and gives the group A one row of every kind.
func withBooks(t *testing.T, items store.Store) *server {
	s, ctx := serve(t, items).define(contract.Sequence{Format: "{GROUP}-{N}", Reuse: true}), t.Context()
	s.gives("a", contract.NextRequest{Group: "A", Reference: "Jo Smith, 100 EUR"}, "A-1")
	s.gives("batch", contract.NextRequest{Group: "A", Count: new(3), Reference: "Al Batch"}, "A-2")
	s.gives("back", contract.NextRequest{Group: "A", Reference: "Bo Back"}, "A-5")
	s.gives("gone", contract.NextRequest{Group: "A"}, "A-6")
	must(s.Release(ctx, name, contract.ReleaseRequest{Key: "back", Reason: "Bo left"}))
	s.gives("again", contract.NextRequest{Group: "A"}, "A-5")
	must(s.Void(ctx, name, contract.VoidRequest{Key: "gone", Reason: "a slip"}))
	must(s.Void(ctx, name, contract.VoidRequest{Value: "A-3", Group: "A", Reason: "Al returned it"}))
	must(s.Advance(ctx, name, contract.AdvanceRequest{CounterName: contract.CounterName{Group: "A"}, Next: new(contract.Number(600)), Reason: "old system"}))
	s.gives("far", contract.NextRequest{Group: "A"}, "A-600")
	s.gives("b", contract.NextRequest{Group: "B", Reference: "Jo Smith, 100 EUR"}, "B-1")
	must(s.Close(ctx, name, contract.CloseRequest{CounterName: contract.CounterName{Group: "A"}, Reason: "year-end"}, bookkeeper))
	return s
}

func holdsText(tb testing.TB, s store.Store, text string) bool {
	return slices.ContainsFunc(storetest.All(tb, s), func(row store.Row) bool {
		return slices.ContainsFunc(row.Item, func(attr store.Attr) bool { return strings.Contains(attr.Value.Text, text) })
	})
}

func TestASealStandsThroughLaterEventsAndErasures(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, items store.Store) {
		s, ctx := withBooks(t, items), t.Context()
		if _, err := s.LatestSeal(ctx, name, contract.PeriodName{}); codeOf(err) != "not_sealed" {
			t.Errorf("before the first seal: %v", err)
		}
		first := s.seals()
		if r := s.verifies(first); r.Held != 8 || r.Skipped != 593 || r.Later != 0 || r.Counters != 2 || !slices.Equal(r.Open, []string{"B"}) {
			t.Errorf("the report is %+v", r)
		}
		before := storetest.All(t, items)
		if again := s.seals(); again != first || len(storetest.All(t, items)) != len(before) {
			t.Errorf("with no change, %s became %s, or items were added", first, again)
		}

		must(s.Void(ctx, name, contract.VoidRequest{Key: "a", Reason: "Jo moved"}))
		must(s.Close(ctx, name, contract.CloseRequest{AllGroups: true}, bookkeeper))
		if audit := s.auditOf("A", 0); !*audit.OK || audit.Seal != first {
			t.Errorf("after a later void, the audit is %+v", audit)
		}
		s.SealInStepsOf(2)
		second := s.seals()
		for _, key := range []string{"a", "batch", "back", "b", "a"} {
			must(s.Erase(ctx, name, contract.EraseRequest{Key: key}, bookkeeper))
		}
		for _, text := range []string{"Jo ", "Al ", "Bo ", "reference#"} {
			if holdsText(t, items, text) {
				t.Errorf("%q is still stored", text)
			}
		}
		if r := s.verifies(first); r.Later != 9 || r.Erased != 7 {
			t.Errorf("the report at the first seal is %+v", r)
		}
		if r := s.verifies(first, second); r.Later != 5 || len(r.Open) != 0 || !r.ClosedForAll {
			t.Errorf("the report at the second seal is %+v", r)
		}
		if latest := must(s.LatestSeal(ctx, name, contract.PeriodName{})); latest.Seal != second || !latest.At.Equal(s.now) {
			t.Errorf("the latest seal is %+v, want %s", latest, second)
		}
		if retry := must(s.Next(ctx, name, "b", contract.NextRequest{Group: "B", Reference: "Jo Smith, 100 EUR"})); retry.Value != "B-1" || retry.Reference != "" {
			t.Errorf("a retry got %+v", retry)
		}
		if audit := s.auditOf("A", 1); !*audit.OK || !holdsText(t, items, "a slip") {
			t.Errorf("the audit is %+v, or another key's reason is gone", audit)
		}
		s.verifies(first, second, s.seals())
		s.checkNames("")
		s.failsTheAuditOnceChanged("a slip", `"A", the row that says that the number 6 was voided was changed`)
	})
}

// tamperings returns each way to change, remove, add or move one of some rows.
func tamperings(rows []store.Row) map[string][]store.Write {
	all := map[string][]store.Write{}
	for i, row := range rows {
		about := row.Key.Partition + " " + row.Key.Sort
		all["remove "+about] = []store.Write{store.Delete(row.Key)}
		for _, attr := range row.Item {
			if attr.Name == store.IndexPartition || attr.Name == store.IndexSort {
				continue
			}
			other := attr.Value
			if other.Type == store.NumberType {
				other.Number++
			} else {
				other.Text += "0"
			}
			all["change "+attr.Name+" of "+about] = []store.Write{store.Update(row.Key, store.Set(attr.Name, other))}
			all["drop "+attr.Name+" of "+about] = []store.Write{store.Update(row.Key, store.Remove(attr.Name))}
		}
		all["give a reason to "+about] = []store.Write{store.Update(row.Key, store.Set("reason", store.String("new")))}
		if !strings.HasPrefix(row.Key.Partition, itemkey.LedgerPrefix) {
			continue
		}
		plain := slices.DeleteFunc(slices.Clone(row.Item), func(attr store.Attr) bool { return attr.Name == store.IndexPartition || attr.Name == store.IndexSort })
		all["copy "+about] = []store.Write{store.Put(store.Key{Partition: row.Key.Partition, Sort: row.Key.Sort + "x"}, plain)}
		if i > 0 {
			all["swap "+about] = []store.Write{store.Put(row.Key, rows[i-1].Item), store.Put(rows[i-1].Key, row.Item)}
		}
		void := itemkey.LedgerRow(itemkey.CounterOfRow(row.Key), row.Item.Number("first"), 2*row.Item.Number("round")+1)
		if row.Item.String("event") == "issued" && !slices.ContainsFunc(rows, func(r store.Row) bool { return r.Key == void }) {
			all["void "+about] = []store.Write{store.Put(void, plain), store.Update(void, store.Set("event", store.String("voided")))}
		}
	}
	return all
}

func TestAnyChangeToASealedRowFailsTheAuditAndIsNeverSealed(t *testing.T) {
	original := &storetest.Memory{}
	seal, items := withBooks(t, original).seals(), storetest.All(t, original)
	under := func(partition string) []store.Row {
		return slices.DeleteFunc(slices.Clone(items), func(row store.Row) bool { return row.Key.Partition != partition })
	}
	rows := tamperings(under(itemkey.Ledger(itemkey.Counter(name, "", "A"))))
	closings := tamperings(under(itemkey.Closings(name)))
	if len(rows) < 150 || len(closings) < 10 {
		t.Fatalf("only %d and %d ways", len(rows), len(closings))
	}
	for _, ways := range []map[string][]store.Write{rows, closings} {
		for what, writes := range ways {
			s := serve(t, &storetest.Memory{})
			storetest.Load(t, s.store, items)
			for _, write := range writes {
				must(s.store.Write(t.Context(), write))
			}
			if _, ofRow := rows[what]; ofRow {
				if _, err := sealPeriod(t.Context(), s.Service, ""); codeOf(err) != "needs_recovery" {
					t.Errorf("%s: sealing gave %v", what, err)
				}
			}
			for _, limit := range []int{0, 2} {
				if audit := s.auditOf("A", limit); *audit.OK {
					t.Errorf("%s: the audit passed, in pages of %d", what, limit)
				}
			}
			if len(storetest.Check(t, s.store, s.Checker)) == 0 {
				t.Errorf("%s: the check found nothing", what)
			}
			s.verifies(seal)
		}
	}
}

// failsTheAuditOnceChanged changes a text of the group A in every item, as someone who edits a backup would.
func (s *server) failsTheAuditOnceChanged(text, want string) {
	for _, row := range storetest.All(s, s.store) {
		for _, attr := range row.Item {
			if strings.Contains(attr.Value.Text, text) {
				must(s.store.Write(s.Context(), store.Update(row.Key, store.Set(attr.Name, store.String(strings.ReplaceAll(attr.Value.Text, text, "other"))))))
			}
		}
	}
	if audit := s.auditOf("A", 0); *audit.OK || !strings.Contains(fmt.Sprint(audit.Damage), want) {
		s.Errorf("the audit is %+v", audit)
	}
}

func TestAnAuditOfAllGroupsMissesNoGroupThatWasRemovedWhole(t *testing.T) {
	for _, group := range []string{"A", "B"} {
		s, all := withBooks(t, &storetest.Memory{}), contract.LedgerRequest{AllGroups: true}
		s.seals()
		if audit := must(s.Audit(t.Context(), name, all)); !*audit.OK || audit.Issued != 6 {
			t.Errorf("the audit is %+v", audit)
		}
		counter := itemkey.Counter(name, "", group)
		storetest.Load(t, s.store, slices.DeleteFunc(storetest.All(t, s.store), func(row store.Row) bool {
			return row.Key == counter || row.Key.Partition == itemkey.Ledger(counter)
		}))
		if audit := must(s.Audit(t.Context(), name, all)); *audit.OK || !slices.Equal(audit.FailedGroups, []string{group}) {
			t.Errorf("without %s, the audit is %+v", group, audit)
		}
	}
}

func TestACheckNamesAnyItemOfARecordThatIsMissingOrChanged(t *testing.T) {
	original := &storetest.Memory{}
	s := withBooks(t, original)
	s.SealInStepsOf(5)
	s.seals()
	items := storetest.All(t, original)
	for _, row := range items {
		if _, _, ok := itemkey.RecordOf(row.Key); !ok || itemkey.Prefix(row.Key) == itemkey.SealPrefix {
			continue
		}
		change := store.Update(row.Key, store.Set("lines", store.String(strings.Replace(row.Item.String("lines"), `"type"`, `"tape"`, 1)+"\n")))
		if row.Item.Has("to") {
			change = store.Update(row.Key, store.Add("to", 1))
		}
		for _, write := range []store.Write{store.Delete(row.Key), change} {
			storetest.Load(t, original, items)
			must(original.Write(t.Context(), write))
			if len(storetest.Check(t, original, s.Checker)) == 0 {
				t.Errorf("the check found nothing after %+v", write)
			}
		}
	}
}

func TestAHoleIsNeverSealed(t *testing.T) {
	for _, number := range []int64{1, 600} {
		s := withBooks(t, &storetest.Memory{})
		s.auditOf("A", 0) // which settles the last intent, so that its slot cannot give the row again
		must(s.store.Write(t.Context(), store.Delete(itemkey.LedgerRow(itemkey.Counter(name, "", "A"), number, 0))))
		if _, err := sealPeriod(t.Context(), s.Service, ""); !strings.Contains(fmt.Sprint(err), fmt.Sprintf("the number %d is missing", number)) {
			t.Errorf("without %d, sealing gave %v", number, err)
		}
	}
}

func TestAReleaseBehindTheWalkIsSealedBeforeItsNumbersNextIssue(t *testing.T) {
	s := defined(t, contract.Sequence{Reuse: true})
	s.gives("batch", contract.NextRequest{Count: new(3)}, "1")
	must(s.Release(t.Context(), name, contract.ReleaseRequest{Key: "batch"}))
	s.gives("one", undated, "1")
	s.gives("two", undated, "2")
	// The walk is not shown the release until it stores its place, as if that had come in behind it.
	release := itemkey.LedgerRow(onlyCounter, 1, 1)
	item := must(s.store.Get(t.Context(), release, store.Strong))
	must(s.store.Write(t.Context(), store.Delete(release)))
	s.before(itemkey.RecordPrefix, func() error {
		_, err := s.store.Write(t.Context(), store.Put(release, item))
		return err
	})
	if r := s.verifies(s.seals()); r.Held != 2 || r.Released != 1 {
		t.Errorf("the report is %+v", r)
	}
}

func TestAnImportThatRunsOnPastTheWalksEndIsSealedWithItsSkippedRange(t *testing.T) {
	s := defined(t, contract.Sequence{})
	must(s.Advance(t.Context(), name, contract.AdvanceRequest{Next: new(contract.Number(3))}))
	s.SealInStepsOf(1)
	must(s.Seal(t.Context(), name, contract.RecordRequest{}, bookkeeper))
	rows := []contract.NumberRow{{Number: new(contract.Number(2)), Key: "k"}, {Number: new(contract.Number(3)), Key: "k"}}
	must(s.Import(t.Context(), name, contract.NumbersImport{Rows: rows}))
	if r := s.verifies(s.seals()); r.Held != 2 || r.Skipped != 1 {
		t.Errorf("the report is %+v", r)
	}
}

func TestNoLateWriteBringsAnErasedTextBack(t *testing.T) {
	ctx := t.Context()
	for what, c := range map[string]struct {
		lostAt string // the partition of the write that is delayed
		send   func(s *server) error
	}{
		"a first request": {itemkey.IntentPrefix, func(s *server) error {
			return errorOf(s.Next(ctx, name, "new", contract.NextRequest{Group: "B", Reference: "Al again"}))
		}},
		"a void": {itemkey.IntentPrefix, func(s *server) error {
			return errorOf(s.Void(ctx, name, contract.VoidRequest{Key: "batch", Reason: "Al left"}))
		}},
		"a single void": {itemkey.IntentPrefix, func(s *server) error {
			return errorOf(s.Void(ctx, name, contract.VoidRequest{Value: "A-4", Group: "A", Reason: "Al left"}))
		}},
		"a void's row": {itemkey.LedgerPrefix, func(s *server) error {
			return errorOf(s.Void(ctx, name, contract.VoidRequest{Key: "batch", Reason: "Al left"}))
		}},
		"a sealer": {itemkey.RecordPrefix, func(s *server) error { return errorOf(sealPeriod(ctx, s.Service, "")) }},
		"another erasure": {"", func(s *server) error {
			s.seals()
			return errorOf(s.Erase(ctx, name, contract.EraseRequest{Key: "a"}, bookkeeper))
		}},
	} {
		s := withBooks(t, &storetest.Memory{})
		land := s.delay(func(write store.Write) bool {
			prefix := itemkey.Prefix(write.Key)
			return prefix == c.lostAt || c.lostAt == "" && prefix == itemkey.RecordPrefix && write.Op == store.UpdateOp
		})
		if err := c.send(s); codeOf(err) != "unavailable" {
			t.Fatalf("%s gave %v", what, err)
		}
		must(s.Erase(ctx, name, contract.EraseRequest{Key: "batch"}, bookkeeper))
		if _, err := s.Erase(ctx, name, contract.EraseRequest{Key: "new"}, bookkeeper); codeOf(err) != "not_found" {
			t.Errorf("erasing a key that never arrived gave %v", err)
		}
		if land(); holdsText(t, s.store, "Al ") {
			t.Errorf("the late write of %s brought the text back", what)
		}
		s.gives("new", contract.NextRequest{Group: "B"}, "B-2")
		s.verifies(s.seals())
	}
}

func TestNextLeavesTheRecordAlone(t *testing.T) {
	s := defined(t, contract.Sequence{})
	s.gives("a", undated, "1")
	s.seals()
	s.store.beforeWrite = func(write store.Write) error {
		if _, _, ok := itemkey.RecordOf(write.Key); ok {
			t.Errorf("next wrote to %v", write.Key)
		}
		return nil
	}
	queries := s.store.queries
	if s.gives("b", contract.NextRequest{Reference: "r"}, "2"); s.store.queries != queries {
		t.Errorf("next made %d queries", s.store.queries-queries)
	}
}
