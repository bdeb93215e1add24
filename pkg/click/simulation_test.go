package click

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/itemkey"
	"github.com/seq62/seq62/pkg/store/storetest"
	"github.com/seq62/seq62/test/dataset"
)

// process is a store as one simulated process sees it: before each call it waits
// until the world lets it run. It is for one caller, so that store.Each runs one step at a time.
type process struct {
	world *world
	wait  func(struct{}) bool
	calls int
	dies  int // the call at which it is killed, if not 0
}

func (p *process) beforeCall() error {
	if p.calls++; !p.wait(struct{}{}) || p.dies > 0 && p.calls >= p.dies {
		return store.ErrUnavailable
	}
	return nil
}

func (*process) Abilities() store.Abilities { return store.Abilities{OneCaller: true} }

func (p *process) Get(ctx context.Context, key store.Key, read store.Consistency) (store.Item, error) {
	if err := p.beforeCall(); err != nil {
		return nil, err
	}
	return p.world.store.Get(ctx, key, read)
}

func (p *process) Query(ctx context.Context, query store.Query) (store.Page, error) {
	if err := p.beforeCall(); err != nil {
		return store.Page{}, err
	}
	return p.world.store.Query(ctx, query)
}

// Write may land twice at once, again much later, or only after its caller has died.
func (p *process) Write(ctx context.Context, write store.Write) (store.Result, error) {
	w, err := p.world, p.beforeCall()
	if err != nil || w.random.IntN(8) == 0 {
		w.late = append(w.late, write)
	}
	if err != nil {
		return store.Result{}, err
	}
	if w.random.IntN(8) == 0 {
		_, _ = w.store.Write(ctx, write)
	}
	return w.store.Write(ctx, write)
}

// world runs processes in an order that its seed decides.
type world struct {
	t       *testing.T
	random  *rand.Rand
	store   storetest.Memory
	running []func() (struct{}, bool)
	late    []store.Write

	batches  [][]Visit
	sent     map[int]bool // a delivery has begun
	stored   map[int]bool // one has succeeded
	imported int64

	damages        int          // how many items were damaged
	damagedBatches map[int]bool // their clicks may be counted or not
	damagedLinks   map[string]bool
}

var simulatedLinks = []string{"a", "b", "c", "dd", "ee"}

func newWorld(t *testing.T, seed uint64, batches int) *world {
	cryptotest.SetGlobalRandom(t, seed) // a batch's id may be random, and decides its place in the inbox
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), sent: map[int]bool{}, stored: map[int]bool{},
		damagedBatches: map[int]bool{}, damagedLinks: map[string]bool{}}
	for range batches {
		visits := make([]Visit, 1+w.random.IntN(8))
		for i := range visits {
			visits[i] = Visit{
				Link: public(simulatedLinks[w.random.IntN(len(simulatedLinks))]), At: noon.AddDate(0, 0, w.random.IntN(12)), UserAgent: chrome,
				Referer: "https://" + strings.Repeat("long", 20) + ".example", // so that days move to the history
			}
		}
		w.batches = append(w.batches, visits)
	}
	return w
}

func (w *world) start(dies int, run func(c *Service)) *process {
	p := &process{world: w, dies: dies}
	next, _ := iter.Pull(func(wait func(struct{}) bool) {
		p.wait = wait
		c := New(p, atNoon)
		c.limits = limits{epochBatches: 16, listBatches: 1 + w.random.IntN(8), epochBytes: 1 << 20, step: 1 + w.random.IntN(2), stepsPerSave: 1 + w.random.IntN(3)}
		run(c)
	})
	w.running = append(w.running, next)
	return p
}

// advance lets one process make some calls, while all others stand still.
func (w *world) advance(calls int) {
	if i := w.random.IntN(len(w.running)); !makeCalls(w.running[i], calls) {
		w.running = slices.Delete(w.running, i, i+1)
	}
}

func makeCalls(next func() (struct{}, bool), calls int) (alive bool) {
	for alive = true; alive && calls > 0; calls-- {
		_, alive = next()
	}
	return alive
}

func (w *world) landLate() {
	i := w.random.IntN(len(w.late))
	_, _ = w.store.Write(w.t.Context(), w.late[i])
	w.late = slices.Delete(w.late, i, i+1)
}

func (w *world) deliver(c *Service, i int) {
	w.sent[i] = true
	if _, err := c.StoreLog(w.t.Context(), fmt.Sprint(i), noon, logLines(w.batches[i])); err == nil {
		w.stored[i] = true
	}
}

func (w *world) fold(c *Service) {
	if _, err := c.Fold(w.t.Context()); err != nil && !errors.Is(err, store.ErrUnavailable) {
		w.t.Error(err)
	}
}

func (w *world) clicks(link string, batches map[int]bool) (clicks int64) {
	for i := range batches {
		for _, visit := range w.batches[i] {
			if visit.Link.Name.Code == link {
				clicks++
			}
		}
	}
	return clicks
}

// readWithInbox checks that a read during folds has all that was stored before it, and nothing twice.
func (w *world) readWithInbox(c *Service) {
	link := simulatedLinks[w.random.IntN(len(simulatedLinks))]
	least := w.clicks(link, w.stored)
	c.readsInbox.Store(true)
	c.limits.epochBatches = 1000
	before := get(w.t, &w.store, itemkey.ClickEpoch).Number(epochAttr)
	stats, err := c.Stats(w.t.Context(), public(link), contract.Days{From: "2026-01-01"})
	if after := get(w.t, &w.store, itemkey.ClickEpoch).Number(epochAttr); after >= before+maxReadAttempts || w.damages > 0 {
		least = 0 // each attempt may have been outdated, or damage may hide clicks
	}
	if most := w.clicks(link, w.sent); err != nil || stats.Clicks < least || stats.Clicks > most {
		w.t.Errorf("a read of %s gave %d, want %d to %d: %v", link, stats.Clicks, least, most, err)
	}
}

// settle lets everything end, delivers each batch once more, and folds.
func (w *world) settle() *Service {
	c := New(&w.store, atNoon)
	for len(w.running) > 0 || len(w.late) > 0 {
		if len(w.late) > 0 && w.random.IntN(2) == 0 {
			w.landLate()
		} else if len(w.running) > 0 {
			w.advance(20)
		}
	}
	for i := range w.batches {
		w.deliver(c, i)
	}
	if err := c.SetImported(w.t.Context(), Imported{public("a"), w.imported}); err != nil {
		w.t.Fatal(err)
	}
	foldAll(w.t, c)
	return c
}

func (w *world) wantExactTotals(c *Service) {
	wantNothingSetAside(w.t, c)
	all := w.imported
	for _, link := range simulatedLinks {
		want := w.clicks(link, w.stored)
		if all += want; link == "a" {
			want += w.imported
		}
		wantClicks(w.t, c, link, want)
	}
	wantGrandTotal(w.t, c, all)
	wantSumsOf(w.t, c, simulatedLinks...)
}

// simulate runs one world for each seed. If damage is not nil, it calls that now and then.
func simulate(t *testing.T, seeds int, damage func(*world), check func(*world, *Service)) {
	for seed := 0; seed < seeds && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, uint64(seed), 16)
			for range 300 {
				w.step(damage)
			}
			check(w, w.settle())
		})
	}
}

func (w *world) step(damage func(*world)) {
	switch n := w.random.IntN(100); {
	case n < 10:
		w.start(w.random.IntN(8), func(c *Service) { w.deliver(c, w.random.IntN(len(w.batches))) })
	case n < 18:
		w.start(w.random.IntN(2)*w.random.IntN(80), w.fold)
	case n < 22:
		w.start(0, w.readWithInbox)
	case n < 24:
		w.imported = w.random.Int64N(1000)
		w.start(w.random.IntN(4), func(c *Service) { _ = c.SetImported(w.t.Context(), Imported{public("a"), w.imported}) })
	case n < 28 && len(w.late) > 0:
		w.landLate()
	case n == 99 && damage != nil:
		damage(w)
	case len(w.running) > 0:
		w.advance(1 << w.random.IntN(6))
	}
}

func TestTotalsAreExactUnderRepeatsOverlapsKillsAndLateWrites(t *testing.T) {
	simulate(t, dataset.Size(50, 5000), nil, (*world).wantExactTotals)
}

// damage gives one attribute bad bytes, and reports whether the item exists.
func (w *world) damage(key store.Key, attr string) bool {
	exists := write(w.t, &w.store, store.Update(key, store.Set(attr, badBytes)).If(store.Exists())) != nil
	if exists {
		w.damages++
	}
	return exists
}

// damageBatch damages a batch in the inbox, which may be in the open epoch.
func (w *world) damageBatch() {
	for _, i := range w.random.Perm(len(w.batches)) {
		var elsewhere storetest.Memory // to learn the batch's key
		if _, err := New(&elsewhere, atNoon).StoreLog(w.t.Context(), fmt.Sprint(i), noon, logLines(w.batches[i])); err != nil {
			w.t.Fatal(err)
		}
		if w.damage(inboxOf(w.t, &elsewhere)[0].Key, dataAttr) {
			w.damagedBatches[i] = true
			return
		}
	}
}

// damageList damages a list of the current epoch, if that has any.
func (w *world) damageList() {
	if e, _ := decodeEpoch(get(w.t, &w.store, itemkey.ClickEpoch)); e.lists.count > 0 {
		w.damage(e.lists.key(w.random.IntN(e.lists.count)), batchesAttr)
	}
}

// damageLink damages a link's totals or one of its history items.
func (w *world) damageLink() {
	link := simulatedLinks[w.random.IntN(len(simulatedLinks))]
	if rows := rowsOf(w.t, &w.store, itemkey.ClickTotals(link).Partition); rows != nil {
		w.damagedLinks[link] = w.damage(rows[w.random.IntN(len(rows))].Key, daysAttr)
	}
}

// uncertainClicks returns the link's clicks that were set aside because their epoch was lost.
func (w *world) uncertainClicks(link string) (clicks int64) {
	for _, row := range rowsOf(w.t, &w.store, itemkey.ClickDamagedPartition) {
		if ds, _ := decodeDays(row.Item.String(daysAttr)); row.Item.String("from_pk") == itemkey.ClickTotals(link).Partition {
			clicks += ds.clicks()
		}
	}
	return clicks
}

// wantOtherClicksOnce checks that no click is counted twice, and that any that is missing was damaged or set aside.
func (w *world) wantOtherClicksOnce(c *Service) {
	if err := c.SetImported(w.t.Context(), Imported{public("a"), 0}); err != nil {
		w.t.Fatal(err)
	}
	var all int64
	for _, link := range simulatedLinks {
		most := w.clicks(link, w.stored)
		least, got := most-w.clicks(link, w.damagedBatches), figuresOf(w.t, c, public(link))
		if !w.damagedLinks[link] {
			least -= w.uncertainClicks(link)
		}
		daysAreRight := got.SumOfDays == got.InList || w.damagedLinks[link] && got.SumOfDays < got.InList
		if got.InList < least || got.InList > most || got.InStats != got.InList || !daysAreRight {
			w.t.Errorf("%s has %+v, want %d to %d", link, got, least, most)
		}
		if !w.damagedLinks[link] {
			most = min(most, got.InList+w.clicks(link, w.damagedBatches)) // a batch may reach the sums alone before its damage
		}
		all += most
	}
	if got := overviewOf(w.t, c, contract.Days{From: "2026-01-01"}, nil).Clicks; got > all {
		w.t.Errorf("the sums have %d of %d clicks", got, all)
	}
}

func TestDamageCostsOnlyItsOwnClicksUnderRepeatsOverlapsKillsAndLateWrites(t *testing.T) {
	captureLog(t)
	for name, damage := range map[string]func(*world){
		"batches":            (*world).damageBatch,
		"totals and history": (*world).damageLink,
		"the epoch":          func(w *world) { w.damage(itemkey.ClickEpoch, batchesAttr) },
		"a list":             (*world).damageList,
		"the progress":       func(w *world) { w.damage(itemkey.ClickProgress, afterAttr) },
		"the sums":           func(w *world) { w.damage(sumName{day: noon.Unix()/secondsInDay + w.random.Int64N(12)}.key(), bestAttr) },
	} {
		t.Run(name, func(t *testing.T) { simulate(t, dataset.Size(20, 2000), damage, (*world).wantOtherClicksOnce) })
	}
}

func TestAFoldMayBeKilledAtAnyCall(t *testing.T) {
	for dies := 1; ; dies++ {
		w := newWorld(t, 1, 12)
		for i := range w.batches {
			w.deliver(New(&w.store, atNoon), i)
		}
		p := w.start(dies, w.fold)
		w.advance(dies + 2)
		if dies%2 == 0 {
			foldAll(t, New(&w.store, atNoon)) // before its last write lands
		}
		if w.wantExactTotals(w.settle()); p.calls < dies {
			t.Logf("a fold makes %d calls", p.calls)
			return
		}
	}
}

func TestAFoldOfALostEpochMayEndAtAnyCallOfTheFoldThatReplacesIt(t *testing.T) {
	captureLog(t)
	const calls = 32 // more than either fold makes before it has written to a link
	for before := range calls {
		for between := range calls {
			w := newWorld(t, 1, 0)
			w.batches = [][]Visit{clicksOn("a"), clicksOn("a")}
			c := New(&w.store, atNoon)
			w.deliver(c, 0)
			foldAll(t, c)
			w.deliver(c, 1)
			w.start(0, w.fold)
			w.start(0, w.fold)
			old, replacing := w.running[0], w.running[1]
			makeCalls(old, before)
			w.damage(itemkey.ClickEpoch, batchesAttr)
			makeCalls(replacing, between)
			makeCalls(old, math.MaxInt)
			if w.wantOtherClicksOnce(w.settle()); t.Failed() {
				t.Fatalf("after %d calls of the old fold, and %d of the other", before, between)
			}
		}
	}
}
