package test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/test/dataset"
	"github.com/seq62/seq62/test/emulator"
	"github.com/seq62/seq62/test/harness"
)

// format1Commit is release 0.1.0, the last that writes format 1.
const format1Commit = "f4245af"

func buildFormat1(t *testing.T) (program string) {
	folder := t.TempDir()
	archive := filepath.Join(folder, "source.tar")
	if out, err := exec.Command("git", "-C", emulator.Root(), "archive", "-o", archive, format1Commit).CombinedOutput(); err != nil {
		t.Skipf("the old release is built from the history, which needs a whole git clone: %v: %s", err, out)
	}
	for _, args := range [][]string{{"tar", "-xf", archive}, {"go", "build", "-trimpath", "-o", "seq62", "./cmd/seq62"}} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = folder
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v: %s", args, err, out)
		}
	}
	return filepath.Join(folder, "seq62")
}

// mixedLoad asks for links, numbers and redirects in turn. It sends each request until it is answered.
type mixedLoad struct {
	t      *testing.T
	caller harness.Caller
	told   acknowledged
	sent   atomic.Int64

	mu             sync.Mutex
	codes          []string
	targets        map[string]string // by code
	visits, unsure map[string]int64  // by code: those that were answered, and those that were cut off
}

const (
	askLink = iota
	askGapless
	askFast
	kindsOfRequest = 6 // the others are visits
)

func (l *mixedLoad) untilAnswered(send func() harness.Reply) harness.Reply {
	for {
		if reply := send(); reply.Status != 0 || l.t.Failed() {
			return reply
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (l *mixedLoad) post(path, body, key string) harness.Reply {
	return l.untilAnswered(func() harness.Reply { return l.caller.API("POST", path, body, "Idempotency-Key", key) })
}

func (l *mixedLoad) send(i int) {
	key := fmt.Sprint(i)
	switch i % kindsOfRequest {
	case askLink:
		target := "https://example.com/" + key
		reply := l.post("/links", `{"url": "`+target+`", "tags": ["load"]}`, key)
		if reply.Status/100 != 2 {
			l.t.Errorf("a link got %d %s", reply.Status, reply.Body)
			return
		}
		code := harness.Decode[contract.Link](l.t, reply, reply.Status).Code
		l.told.note(key, "/"+code)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.codes, l.targets[code] = append(l.codes, code), target
	case askGapless:
		l.told.note(key, harness.Decode[contract.Numbers](l.t, l.post("/sequences/gapless/next", "", key), 200).Value)
	case askFast:
		reply := l.untilAnswered(func() harness.Reply { return l.caller.API("POST", "/sequences/fast/next", "") })
		l.told.note(key, harness.Decode[contract.Numbers](l.t, reply, 200).Value)
	default:
		l.mu.Lock()
		code := l.codes[i*7919%len(l.codes)]
		l.mu.Unlock()
		l.visit(code)
	}
}

func (l *mixedLoad) visit(code string) {
	l.untilAnswered(func() harness.Reply {
		reply := l.caller.Send("GET", "/"+code, "", "User-Agent", firefox)
		l.mu.Lock()
		defer l.mu.Unlock()
		switch {
		case reply.Status == 302 && reply.Header.Get("Location") == l.targets[code]:
			l.visits[code]++
		case reply.Status != 0:
			l.t.Errorf("%s answers %d %s, and should lead to %s", code, reply.Status, reply.Header.Get("Location"), l.targets[code])
		case !strings.Contains(reply.Body, "connection refused"):
			l.unsure[code]++
		}
		return reply
	})
}

// goOn lets the load run for some folds, and for enough requests however slow the machine is.
func (l *mixedLoad) goOn() {
	enough := l.sent.Load() + 3000
	for time.Sleep(4 * time.Second); l.sent.Load() < enough && !l.t.Failed(); {
		time.Sleep(10 * time.Millisecond)
	}
}

// wantClicks waits until the sums are whole and have every visit that was answered, and then checks each link.
func (l *mixedLoad) wantClicks() {
	var all, least int64
	for _, visits := range l.visits {
		least += visits
	}
	var overview struct {
		Clicks     int64
		Incomplete string
	}
	settled := func() bool {
		overview.Incomplete = ""
		succeeds(0, json.Unmarshal([]byte(l.caller.API("GET", "/stats", "").Body), &overview))
		return overview.Incomplete == "" && overview.Clicks >= least
	}
	for began := time.Now(); !settled() && time.Since(began) < 5*time.Minute; {
		time.Sleep(100 * time.Millisecond)
	}
	for code := range l.targets {
		clicks := harness.Decode[contract.Stats](l.t, l.caller.API("GET", "/links/"+code+"/stats", ""), 200).Clicks
		if all += clicks; clicks < l.visits[code] || clicks > l.visits[code]+l.unsure[code] {
			l.t.Errorf("%s has %d clicks, after %d visits and %d that were cut off", code, clicks, l.visits[code], l.unsure[code])
		}
	}
	if !settled() || overview.Clicks != all {
		l.t.Errorf("the links have %d clicks, and the overview is %+v", all, overview)
	}
}

func TestABusyStoreOfFormat1IsUpgradedUnderLoad(t *testing.T) {
	if dataset.Size(0, 1) == 0 {
		t.Skip("make soak runs this, since it builds the old release")
	}
	program := buildFormat1(t)
	for name, s := range map[string]harness.Store{"embedded": {Folder: t.TempDir()}, "dynamodb": {DynamoDB: emulator.Dynalite(t)}} {
		t.Run(name, func(t *testing.T) {
			// 1. The old release makes the store, and serves the load.
			old := s
			old.Program = program
			old.APIKey = strings.TrimSpace(harness.Run(t, old.Command(t, "init")).Stdout)
			server := old.Serve(t)
			harness.Decode[contract.Sequence](t, server.API("PUT", "/sequences/gapless", `{"format": "G{N}"}`), 201)
			harness.Decode[contract.Sequence](t, server.API("PUT", "/sequences/fast", `{"format": "F{N}", "mode": "fast"}`), 201)
			l := &mixedLoad{
				t: t, caller: server.Caller, told: acknowledged{t: t, answers: map[string]string{}, owners: map[string]string{}},
				targets: map[string]string{}, visits: map[string]int64{}, unsure: map[string]int64{},
			}
			if l.send(askLink); t.Failed() {
				return
			}
			var callers sync.WaitGroup
			var stop atomic.Bool
			for range 16 {
				callers.Go(func() {
					for !stop.Load() {
						l.send(int(l.sent.Add(1)))
					}
				})
			}
			finish := func() {
				stop.Store(true)
				callers.Wait()
			}
			defer finish()
			l.goOn()

			// 2. The new release takes its place at once, while the load goes on.
			server.Stop()
			before := l.sent.Load()
			server = s.Serve(t, "--listen", strings.TrimPrefix(server.URL, "http://"))
			l.goOn()
			finish()

			// 3. Each link leads to its target, and each key answers as before.
			harness.Parallel(len(l.codes), 16, func(i int) { l.visit(l.codes[i]) })
			var keys atomic.Int64
			harness.Parallel(int(l.sent.Load())+1, 16, func(i int) {
				if i%kindsOfRequest == askGapless {
					keys.Add(1)
				}
				if i%kindsOfRequest <= askGapless {
					l.send(i)
				}
			})
			var audit contract.Audit
			for more := true; more; more = audit.NextCursor != "" {
				audit = harness.Decode[contract.Audit](t, l.caller.API("GET", "/sequences/gapless/audit?cursor="+audit.NextCursor, ""), 200)
			}
			if audit.OK == nil || !*audit.OK || int64(audit.Last) != keys.Load() {
				t.Errorf("after %d keys, the audit is %s", keys.Load(), harness.JSON(audit))
			}

			// 4. The figures are whole, and so is the store.
			l.wantClicks()
			if tags, want := l.caller.API("GET", "/tags", "").Body, fmt.Sprintf(`{"tag":"load","links":%d}`, len(l.targets)); !strings.Contains(tags, want) {
				t.Errorf("the tags are %s, want %s", tags, want)
			}
			server.Stop()
			if out := harness.Run(t, s.Command(t, "check")); out.ExitCode != 0 || versionOf(t, s) != store.FormatVersion {
				t.Errorf("the store has version %d, and the check says %+v", versionOf(t, s), out)
			}
			t.Logf("%d requests before the upgrade, and %d after; %d links had a visit cut off", before, l.sent.Load()-before, len(l.unsure))
		})
	}
}
