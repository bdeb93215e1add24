package click

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/itemkey"
)

// The attributes of a link's totals. All but days keep their meaning in every version.
const (
	epochAttr    = "epoch"    // the last epoch that was added
	clicksAttr   = "clicks"   // of all days
	daysAttr     = "days"     // the latest days
	importedAttr = "imported" // set by an import, and never by a fold
	summedAttr   = "summed"   // the value of imported that is in the grand total
	changeAttr   = "gain"     // by how much the last epoch changed summed
	skippedAttr  = "skipped"  // epochs whose history items do not count
	joinedAttr   = "joined"   // the last epoch, if that brought the clicks of format 1 into the sums
	// olderDaysAttr takes the place of days in totals of a newer version, whose days this build cannot read.
	olderDaysAttr = "days1"
)

var totalsLayout = layout{
	{epochAttr, store.NumberType, false}, {clicksAttr, store.NumberType, false}, {importedAttr, store.NumberType, false},
	{summedAttr, store.NumberType, false}, {changeAttr, store.NumberType, false}, {skippedAttr, store.BytesType, false},
	{joinedAttr, store.NumberType, false},
}

const (
	// maxRecentSize keeps the totals of a quiet link within one write unit. It decides
	// what an epoch writes, so folds that overlap must agree on it, in every version.
	maxRecentSize = 850
	// maxEpochLead is how far a link's totals can be ahead of the current epoch without
	// being damaged. A restore does not take all items from the same instant.
	maxEpochLead = 100
)

// totals is a link's item, decoded. A part that is damaged is zero.
type totals struct {
	item     store.Item
	epoch    int64
	clicks   int64
	recent   days
	daysAttr string // where recent is stored
	skipped  epochRanges
	damage   error
}

func decodeTotals(item store.Item) totals { return decodeTotalsInto(nil, item) }

// decodeTotalsInto overwrites days that are no longer needed.
func decodeTotalsInto(room days, item store.Item) totals {
	if item == nil {
		return totals{recent: room[:0], daysAttr: daysAttr}
	}
	t := totals{item: item, epoch: countIn(item, epochAttr), clicks: countIn(item, clicksAttr), daysAttr: daysAttr}
	var layoutErr, daysErr, skippedErr error
	if layoutErr = totalsLayout.check(item); isNewer(item) {
		t.daysAttr, layoutErr = olderDaysAttr, totalsLayout.checkTypes(item)
	}
	t.recent, daysErr = decodeDaysInto(room, item.String(t.daysAttr))
	t.skipped, skippedErr = decodeEpochRanges(item.String(skippedAttr))
	t.damage = cmp.Or(layoutErr, daysErr, skippedErr)
	recentClicks := t.recent.clicks()
	switch {
	case item.Get(t.daysAttr).Type == store.NumberType:
		t.damage = damaged(t.daysAttr)
	case t.epoch == 0 && (item.Has(epochAttr) || item.Has(clicksAttr)):
		t.damage = damaged(epochAttr)
	case t.clicks != item.Number(clicksAttr) || t.clicks < recentClicks:
		t.damage = damaged(clicksAttr)
	case countIn(item, importedAttr) != item.Number(importedAttr):
		t.damage = damaged(importedAttr)
	}
	t.clicks = max(t.clicks, recentClicks)
	return t
}

// countIn returns a number of the item, or 0 if it is absent or cannot be a count.
func countIn(item store.Item, attr string) int64 {
	if n := item.Number(attr); 0 <= n && n <= maxCount {
		return n
	}
	return 0
}

// includes reports whether the totals with this last epoch include the given one.
func includes(last, epoch int64) bool { return epoch <= last && last <= epoch+maxEpochLead }

// isUnsummed reports whether only epochs of format 1 are in the totals, so that no sum has their clicks.
func isUnsummed(item store.Item) bool { return item.Has(epochAttr) && !item.Has(versionAttr) }

// addToTotals adds a link's days in the epoch of the progress, once. It returns the totals
// that include them, with any days that moved just now. They have no item if the days were set aside.
// Their days take the memory of room.
//
// Invariant: every earlier epoch is applied in full. So all folds that read the
// totals before they include this epoch read the same, and they all write the same.
// Only damage breaks this: see totals.add.
func addToTotals(ctx context.Context, s store.Store, p *progress, link string, added, room days) (totals, error) {
	// 1. Read the totals. There is nothing to write if they include the epoch.
	key := itemkey.ClickTotals(link)
	item, err := s.Get(ctx, key, store.Strong)
	if err != nil {
		return totals{}, err
	}
	t := decodeTotalsInto(room, item)
	if includes(t.epoch, p.epoch) {
		return t, nil
	}
	if p.lost.contain(t.epoch) {
		return totals{}, setAsideUncertain(ctx, s, p.epoch, link, added)
	}
	// 2. Set them aside if they are damaged. The write below replaces what is wrong.
	if t.epoch > p.epoch {
		t.epoch, t.damage = 0, damaged(epochAttr)
	}
	// An earlier epoch is not enough: a fold of a lost epoch may add these same clicks meanwhile, and to the sums too.
	conditions := []store.Condition{sameAttr(item, epochAttr), sameAttr(item, versionAttr)}
	if t.damage != nil {
		// A fold that is far behind takes good totals for damaged, and must not add its epoch again.
		current, err := s.Get(ctx, itemkey.ClickEpoch, store.Strong)
		if err != nil || current.Number(epochAttr) != p.epoch {
			return totals{}, cmp.Or(err, errStop)
		}
		if err := setAside(ctx, s, store.Row{Key: key, Item: item}, t.damage); err != nil {
			return totals{}, err
		}
		conditions = append(totalsLayout.unchanged(item), sameAttr(item, t.daysAttr))
	}
	// 3. Add the days. Write any days that move to the history, then the totals.
	older, changes := t.add(p, added)
	if err := putHistory(ctx, s, p.epoch, link, older); err != nil {
		return totals{}, err
	}
	result, err := s.Write(ctx, store.Write{Op: store.UpdateOp, Key: key, Changes: changes, Conditions: conditions})
	if err == nil && !includes(result.Item.Number(epochAttr), p.epoch) {
		return totals{}, errStop
	}
	t.item = result.Item
	return t, err
}

// shareOf returns what the last epoch in a link's totals adds to the sums. Every fold
// gets the same from those totals, whichever fold wrote them.
func shareOf(ctx context.Context, s store.Store, link string, added days, t totals) (share, error) {
	if t.item.Get(joinedAttr) == t.item.Get(epochAttr) {
		return wholeShare(ctx, s, link, decodeTotals(t.item))
	}
	total := countIn(t.item, clicksAttr) + countIn(t.item, summedAttr)
	return share{link: link, added: added, imported: t.item.Number(changeAttr), latest: t.recent, total: total}, nil
}

// add returns the days that must move to the history, and the changes to the item.
//
// After damage, two folds can disagree on what to write. One may have written history
// items for days that the other keeps in the totals. So a fold that knows of damage
// moves no days, and notes that history items since the last epoch do not count.
func (t *totals) add(p *progress, added days) (older days, changes []store.Change) {
	t.recent.merge(added)
	afterDamage := t.damage != nil || t.epoch < p.incomplete
	limit := maxRecentSize
	if afterDamage || isNewer(t.item) {
		limit = store.MaxItemSize / 2 // days move only if the item could not hold them for long
	}
	data := t.recent.encode()
	if last := len(t.recent) - 1; len(data) > limit && last > 0 {
		older, data = t.recent[:last], t.recent[last:].encode()
	}
	changes = append(make([]store.Change, 0, 4),
		store.Set(epochAttr, store.Number(p.epoch)), store.Set(clicksAttr, store.Number(t.clicks+added.clicks())), store.Set(t.daysAttr, store.Bytes(data)))
	if !isNewer(t.item) && !p.format1 {
		changes = append(changes, store.Set(versionAttr, store.Number(itemVersion)))
	}
	if isUnsummed(t.item) && !p.format1 {
		changes = append(changes, store.Set(joinedAttr, store.Number(p.epoch)))
	} else if t.item.Has(joinedAttr) {
		changes = append(changes, store.Remove(joinedAttr))
	}
	if afterDamage {
		skipped := epochRange{first: t.epoch + 1, last: p.epoch}
		if t.epoch == 0 && t.damage != nil {
			skipped.first = p.epoch // the last epoch is unknown, so keep all earlier history
		}
		if older != nil {
			skipped.last--
		}
		changes = append(changes, store.Set(skippedAttr, store.Bytes(append(t.skipped, skipped).encode())))
	}
	return older, append(changes, t.importChanges()...)
}

// importChanges notes how much of the imported clicks this epoch adds to the grand total.
func (t *totals) importChanges() []store.Change {
	var changes []store.Change
	imported := store.Number(countIn(t.item, importedAttr))
	if t.item.Has(importedAttr) || t.damage != nil {
		changes = append(changes, store.Set(summedAttr, imported),
			store.Set(changeAttr, store.Number(imported.Number-countIn(t.item, summedAttr))))
	}
	if t.damage != nil {
		// The write has the condition that imported is unchanged, so it undoes no import.
		changes = append(changes, store.Set(importedAttr, imported), store.Remove(checksumAttr))
	}
	return changes
}

// setAsideUncertain keeps the days of a link that took an epoch whose list of
// batches was lost. They may be in its totals already, so they are not added.
func setAsideUncertain(ctx context.Context, s store.Store, epoch int64, link string, uncertain days) error {
	for page := range slices.Chunk(uncertain, maxHistoryDays) {
		row := store.Row{Key: itemkey.ClickTotals(link), Item: historyItem(epoch, page)}
		if err := setAside(ctx, s, row, errUncertain); err != nil {
			return err
		}
	}
	return nil
}

var errUncertain = errors.New("these clicks may have been counted in an epoch that was damaged")

// maxHistoryDays keeps the largest days within one item. Like maxRecentSize, it must never change.
const maxHistoryDays = 32

var historyLayout = layout{{epochAttr, store.NumberType, true}, {daysAttr, store.BytesType, true}}

func historyItem(epoch int64, ds days) store.Item {
	return stamp(store.Item{{Name: epochAttr, Value: store.Number(epoch)}, {Name: daysAttr, Value: store.Bytes(ds.encode())}})
}

func decodeHistory(item store.Item) (epoch int64, ds days, err error) {
	if err := historyLayout.check(item); err != nil {
		return 0, nil, err
	}
	ds, err = decodeDays(item.String(daysAttr))
	return item.Number(epochAttr), ds, err
}

// putHistory writes days that leave a link's totals. Readers count them only once the totals include the epoch.
func putHistory(ctx context.Context, s store.Store, epoch int64, link string, older days) error {
	for page := range slices.Chunk(older, maxHistoryDays) {
		key := itemkey.ClickHistory(link, dayName(page[len(page)-1].number), epoch)
		if _, err := s.Write(ctx, store.Put(key, historyItem(epoch, page))); err != nil {
			return err
		}
	}
	return nil
}

// readHistory passes on the days that had left these totals when they were read. It may skip those before from.
func readHistory(ctx context.Context, s store.Store, link string, t totals, from int64, add func(days)) error {
	query := store.Query{Partition: itemkey.ClickTotals(link).Partition, After: dayName(max(from, 0)), Read: store.Strong}
	for row, err := range store.Rows(ctx, s, query) {
		if err != nil {
			return err
		}
		switch epoch, older, err := decodeHistory(row.Item); {
		case errors.Is(err, errDamaged):
			warnIfNotSetAside(ctx, setAsideHistory(ctx, s, row, err))
		case err == nil && epoch <= t.epoch && !t.skipped.contain(epoch):
			add(older)
		}
	}
	return nil
}

// setAsideHistory is the work of a reader, since folds seldom read the history. It leaves
// an item without days, because the API function has no right to delete.
func setAsideHistory(ctx context.Context, s store.Store, row store.Row, cause error) error {
	if err := setAside(ctx, s, row, cause); err != nil {
		return err
	}
	_, err := s.Write(ctx, store.Put(row.Key, historyItem(0, nil)).If(historyLayout.unchanged(row.Item)...))
	return err
}
