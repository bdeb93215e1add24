package link

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/seq62/seq62/test/dataset"
)

// asTheLibraryAlone reports whether an end was cut off, and fails if that changes the result.
func asTheLibraryAlone(t rapid.TB, text string) (cut bool) {
	t.Helper()
	start, end := cutPlainEnd(text)
	whole, wantErr := rules.parser.Parse(text)
	part, err := rules.parser.Parse(start)
	restOfPath, _, _ := strings.Cut(end, "?")
	if (err == nil) != (wantErr == nil) || err == nil && (part.Href(false)+end != whole.Href(false) || part.Pathname()+restOfPath != whole.Pathname()) {
		t.Fatalf("%q is cut into %q and %q, which gives %v and %v, want %v and %v", text, start, end, part, err, whole, wantErr)
	}
	return end != ""
}

func TestCuttingOffAPlainEndChangesNoTarget(t *testing.T) {
	for char := range rune(0x80) {
		for _, pattern := range []string{"https://a.example/x*y", "https://a.example/?x*y", "https://a.example/*/y", "https://a*example/x", "https://*/x/y"} {
			asTheLibraryAlone(t, strings.ReplaceAll(pattern, "*", string(char)))
		}
	}
	addresses := rapid.StringMatching(`(https?|HTTP|ftp)://(|/|a\.example|A\.example:443|u@a|a\?b|é\.de)(/|\?|\.|\.\.|%2e|%2E|%|a|Z|=|:|@){0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			asTheLibraryAlone(t, addresses.Draw(t, "address"))
		}
	})
}

func TestMostRealTargetsHaveAPlainEnd(t *testing.T) {
	all, cut := strings.Fields(string(dataset.Read(t, "real-urls.txt"))), 0
	for _, text := range all {
		if asTheLibraryAlone(t, text) {
			cut++
		}
	}
	if t.Logf("%d of %d", cut, len(all)); cut < len(all)/2 {
		t.Error("too few to be worth it")
	}
}

func FuzzCuttingOffAPlainEndChangesNoTarget(f *testing.F) {
	for _, c := range targetCases(f) {
		f.Add(c.Input[:min(len(c.Input), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) { asTheLibraryAlone(t, text) })
}
