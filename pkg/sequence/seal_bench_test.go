package sequence_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/record"
	"github.com/seq62/seq62/pkg/sequence"
	"github.com/seq62/seq62/pkg/store/storetest"
	"github.com/seq62/seq62/test/harness"
)

// BenchmarkSeal gives the rows a second of each job, on the embedded store. Each row has a reference.
// It does a fixed amount of work, so give -benchtime 1x.
func BenchmarkSeal(b *testing.B) {
	for _, size := range []struct{ rows, inGroup int }{{1_000_000, 1_000_000}, {100_000, 10}} {
		b.Run(fmt.Sprint(size.rows, " rows in groups of ", size.inGroup), func(b *testing.B) {
			ctx, s := b.Context(), sequence.New(storetest.Embedded(b), time.Now)
			_, _, _ = s.Define(ctx, name, contract.Sequence{Format: "INV-{GROUP}-{N:7}"})
			harness.Parallel(size.rows, 64, func(i int) {
				must(s.Next(ctx, name, fmt.Sprint("order-", i), contract.NextRequest{Group: fmt.Sprint(i / size.inGroup), Reference: fmt.Sprint("Customer ", i, ", 119.00 EUR")}))
			})
			measure := func(job string, run func()) {
				began, cpu := time.Now(), harness.CPUTime()
				run()
				b.ReportMetric(float64(size.rows)/time.Since(began).Seconds(), job+"/s")
				b.ReportMetric(float64((harness.CPUTime()-cpu).Microseconds())/float64(size.rows), job+"-cpu-µs")
			}
			var seal string
			file := must(os.Create(filepath.Join(b.TempDir(), "record")))
			defer file.Close()
			measure("seal", func() { seal = must(sealPeriod(ctx, s, "")) })
			measure("again", func() { must(sealPeriod(ctx, s, "")) })
			measure("export", func() {
				for page := (contract.RecordPage{}); page.Content == nil || page.NextCursor != ""; {
					page = must(s.Record(ctx, name, contract.RecordRequest{Cursor: page.NextCursor}))
					must(file.Write(page.Content))
				}
			})
			must(file.Seek(0, io.SeekStart))
			measure("verify", func() {
				if report := must(record.Verify(file, []record.NamedSeal{{Seal: must(record.ParseSeal(seal))}}))[0]; report.Held != uint64(size.rows) {
					b.Errorf("the report is %+v", report)
				}
			})
		})
	}
}
