package test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/dynamostore"
	"github.com/seq62/seq62/pkg/store/embedded"
	"github.com/seq62/seq62/pkg/store/format1"
	"github.com/seq62/seq62/test/emulator"
	"github.com/seq62/seq62/test/harness"
)

const formatBaseURL = "https://go.example.com"

// exchange is a request, and what the release that wrote the store answered.
type exchange struct {
	Method   string            `json:"method"`
	Path     string            `json:"path"`
	Body     string            `json:"body,omitempty"`
	Key      string            `json:"key,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Status   int               `json:"status"`
	Location string            `json:"location,omitempty"`
	Reply    json.RawMessage   `json:"reply,omitempty"`
}

func (e exchange) send(c harness.Caller) harness.Reply {
	headers := []string{"Idempotency-Key", e.Key, "User-Agent", firefox}
	for name, value := range e.Headers {
		headers = append(headers, name, value)
	}
	return c.Send(e.Method, e.Path, e.Body, headers...)
}

const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:143.0) Gecko/20100101 Firefox/143.0"

// replay requires the recorded answers of a server.
func replay(t *testing.T, server *harness.Server, exchanges []exchange) {
	for _, e := range exchanges {
		got := e.send(server.Caller)
		if got.Status != e.Status || got.Header.Get("Location") != e.Location || e.Reply != nil && !hasAll([]byte(got.Body), e.Reply) {
			t.Errorf("%s %s %s:\n got %d %s\nwant %d %s", e.Method, e.Path, e.Key, got.Status, got.Body, e.Status, e.Reply)
		}
	}
}

// format1Store returns the file of a store that format version 1 wrote, and what it then answered.
func format1Store() (file []byte, recorded recording) {
	return unzipped("testdata/format-1.db.gz"), readRecording("testdata/format-1.json")
}

func unzipped(path string) []byte {
	return succeeds(io.ReadAll(succeeds(gzip.NewReader(bytes.NewReader(succeeds(os.ReadFile(path)))))))
}

func readRecording(path string) (recorded recording) {
	succeeds(0, json.Unmarshal(succeeds(os.ReadFile(path)), &recorded))
	return recorded
}

// hasAll reports whether got has all that want has. A later release may add fields.
func hasAll(got, want json.RawMessage) bool {
	var gotFields, wantFields map[string]json.RawMessage
	if json.Unmarshal(got, &gotFields) == nil && json.Unmarshal(want, &wantFields) == nil {
		for name := range wantFields {
			if !hasAll(gotFields[name], wantFields[name]) {
				return false
			}
		}
		return true
	}
	var gotItems, wantItems []json.RawMessage
	if json.Unmarshal(got, &gotItems) == nil && json.Unmarshal(want, &wantItems) == nil {
		return slices.EqualFunc(gotItems, wantItems, hasAll)
	}
	return bytes.Equal(got, want)
}

// recording is what the release that wrote a store was asked, and answered.
type recording struct {
	APIKey    string
	Seals     []struct{ Sequence, Period, Seal string }
	Exchanges []exchange
}

// onFormat1 runs a test on a store of format 1, of each kind. It has settled and unsettled numbers,
// released ones, every option of a link, a tombstone, and clicks in totals, history and the inbox.
func onFormat1(t *testing.T, test func(*testing.T, harness.Store, []exchange)) {
	file, recorded := format1Store()
	folder := t.TempDir()
	succeeds(0, os.WriteFile(filepath.Join(folder, "seq62.db"), file, 0o600))
	table := emulator.Dynalite(t)
	copyItems(t, folder, dynamostore.New(table.Config(), harness.Table))
	for name, s := range map[string]harness.Store{"embedded": {Folder: folder}, "dynamodb": {DynamoDB: table}} {
		s.APIKey = recorded.APIKey
		t.Run(name, func(t *testing.T) { test(t, s, recorded.Exchanges) })
	}
}

// versionOf reads the format version of a table, or of a folder that no server holds.
func versionOf(t *testing.T, s harness.Store) int64 {
	var items store.Store = dynamostore.New(s.DynamoDB.Config(), harness.Table)
	if s.Folder != "" {
		folder := succeeds(embedded.Open(s.Folder))
		defer folder.Close()
		items = folder
	}
	return succeeds(items.Get(t.Context(), store.FormatKey, store.Strong)).Number(store.VersionAttr)
}

func TestAStoreOfFormatVersion1GivesTheAnswersItGaveThenAndIsRaised(t *testing.T) {
	onFormat1(t, func(t *testing.T, s harness.Store, exchanges []exchange) {
		server := s.Serve(t, "--base-url", formatBaseURL)
		replay(t, server, exchanges)
		server.Stop()
		if got := versionOf(t, s); got != 2 {
			t.Errorf("the store ends at version %d", got)
		}
	})
}

func TestInitRaisesAFolderButNotATableThatOlderFunctionsMayServe(t *testing.T) {
	onFormat1(t, func(t *testing.T, s harness.Store, _ []exchange) {
		want := int64(1)
		if s.Folder != "" {
			want = store.FormatVersion
		}
		out := harness.Run(t, s.Command(t, "init"))
		if got := versionOf(t, s); got != want || out.ExitCode != 0 || len(strings.Fields(out.Stdout)) != 1 {
			t.Errorf("the store is at version %d, want %d, after %+v", got, want, out)
		}
	})
}

func TestServeLeavesTheUpgradeOfAStacksTableToTheStack(t *testing.T) {
	s := harness.Store{DynamoDB: emulator.Dynalite(t), Table: "seq62-Seq62TableC0067CDF-1A2B3C4D5E6F7"}
	table := dynamostore.New(s.DynamoDB.Config(), s.Table)
	succeeds(0, table.CreateTable(t.Context()))
	succeeds(table.Write(t.Context(), store.Update(store.FormatKey, store.Set(store.VersionAttr, store.Number(1)))))
	version := func() int64 {
		return succeeds(table.Get(t.Context(), store.FormatKey, store.Strong)).Number(store.VersionAttr)
	}
	out := harness.Run(t, s.Command(t, "serve", "--listen", "127.0.0.1:0"))
	if out.ExitCode == 0 || !strings.Contains(out.Stderr, "make deploy") || version() != 1 {
		t.Fatalf("the table is at version %d after %+v", version(), out)
	}
	if s.Serve(t, "--no-stack").Stop(); version() != store.FormatVersion {
		t.Fatalf("with --no-stack, the table is at version %d", version())
	}
	s.Serve(t)
}

func TestARunningServerRefusesATableOfANewerFormatWithinFiveSecondsAndRecovers(t *testing.T) {
	t.Parallel()
	s := harness.DynamoDB(t)
	server, table := s.Serve(t), dynamostore.New(s.DynamoDB.Config(), harness.Table)
	harness.Decode[contract.Link](t, server.API("POST", "/links", `{"url": "https://example.com/", "code": "kept"}`), 201)
	for _, step := range []struct {
		version       int64
		visit, listed int
		says          string
	}{{store.FormatVersion + 1, 503, 503, "upgrade seq62"}, {store.FormatVersion, 302, 200, "kept"}} {
		server.Send("GET", "/kept", "") // so that the link is in the server's memory
		succeeds(table.Write(t.Context(), store.Update(store.FormatKey, store.Set(store.VersionAttr, store.Number(step.version)))))
		for changed := time.Now(); ; time.Sleep(50 * time.Millisecond) {
			late := time.Since(changed) > 5*time.Second
			visit, list := server.Send("GET", "/kept", ""), server.API("GET", "/links", "")
			if visit.Status == step.visit && list.Status == step.listed && strings.Contains(list.Body, step.says) {
				break
			}
			if late {
				t.Fatalf("at version %d, a visitor gets %d, and the API answers %d %s", step.version, visit.Status, list.Status, list.Body)
			}
		}
	}
}

// copyItems leaves the folder as it is, so that the server under test is the first to open it.
func copyItems(t *testing.T, folder string, table *dynamostore.Store) {
	succeeds(0, table.CreateTable(t.Context()))
	for row, err := range format1.Rows(filepath.Join(folder, "seq62.db")) {
		succeeds(table.Write(t.Context(), store.Put(row.Key, succeeds(row.Item, err))))
	}
}
