package metrics

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// found is a handler that allocates nothing itself.
var found = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusFound) })

func TestCountingAVisitAllocatesNothing(t *testing.T) {
	handler, w, r := New("test").Visitors(found), httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/0", nil)
	if got := testing.AllocsPerRun(1000, func() { handler.ServeHTTP(w, r) }); got != 0 {
		t.Errorf("a visit made %v allocations", got)
	}
}

func BenchmarkCountingAVisit(b *testing.B) {
	handler, w, r := New("test").Visitors(found), httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/0", nil)
	b.ReportAllocs()
	for b.Loop() {
		handler.ServeHTTP(w, r)
	}
}
