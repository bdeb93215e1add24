package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/test/harness"
)

// visits asks for codes from a file, in which each line has the same width. With a
// share of hot requests, those go to the first ten codes. Any further arguments are hosts to ask.
//
// It goes through the file in order, from any line. Picking each line at random would slow wrk
// itself by a tenth once the file outgrows the processor's cache, even against a bare server.
const visits = `
local agents = {
  "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36",
  "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1",
  "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Mobile Safari/537.36",
  "Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:143.0) Gecko/20100101 Firefox/143.0",
}
local referrers = {"", "Referer: https://news.example.com/item?id=1\r\n", "Referer: https://mail.example.org/\r\n"}
local tails, codes, count, hot, line = {}
function prepare()
  codes, hot = io.open(args[1]):read("*a"), tonumber(args[2])
  count = #codes / 8
  math.randomseed(tonumber(unique:sub(1, 6), 36))
  line = math.random(count)
  local hosts = {"localhost"}
  for i = 3, #args do hosts[i - 2] = args[i] .. "\r\nAccept-Language: en-GB,en;q=0.9" end
  for _, host in ipairs(hosts) do for _, agent in ipairs(agents) do for _, referrer in ipairs(referrers) do
    table.insert(tails, " HTTP/1.1\r\nHost: " .. host .. "\r\nUser-Agent: " .. agent .. "\r\n" .. referrer .. "\r\n")
  end end end
end
function request()
  line = line % count + 1
  local at = 8 * (math.random() < hot and math.random(10) or line) - 7
  return "GET /" .. codes:sub(at + 1, at + codes:byte(at) - 48) .. tails[math.random(#tails)]
end`

const (
	visitors = 32
	even     = "0"
	mostly   = "0.9" // of the requests go to ten links
)

func target(i int) string {
	return fmt.Sprintf("https://example.com/articles/%07d/how-to-number-invoices?utm_source=newsletter", i)
}

// writeCodes writes them in random order.
func writeCodes(b *testing.B, codes []string) string {
	var lines strings.Builder
	for _, i := range rand.Perm(len(codes)) {
		fmt.Fprintf(&lines, "%d%-6s\n", len(codes[i]), codes[i])
	}
	return writeFile(b, filepath.Join(b.TempDir(), "codes"), lines.String())
}

// addLinks makes n links, and returns the file of their codes.
func addLinks(b *testing.B, server *harness.Server, n int, link func(i int) contract.LinkRequest) string {
	codes := make([]string, n)
	harness.Parallel(n/contract.MaxBatchSize, 16, func(batch int) {
		first, request := batch*contract.MaxBatchSize, contract.LinkBatch{}
		for i := range contract.MaxBatchSize {
			request.Links = append(request.Links, link(first+i))
		}
		for i, result := range harness.Decode[contract.LinkResults](b, server.API("POST", "/links/batch", harness.JSON(request)), 200).Results {
			codes[first+i] = result.Link.Code
		}
	})
	return writeCodes(b, codes)
}

// withLinks starts a server that has that many links, and returns the file of their codes.
func withLinks(b *testing.B, n int) (*harness.Server, string) {
	server := harness.Embedded(b).Serve(b, harness.WithMetrics)
	codes := addLinks(b, server, n, func(i int) contract.LinkRequest { return contract.LinkRequest{URL: target(i)} })
	server.Stop()
	server.Restart() // so that its memory is that of redirects alone
	return server, codes
}

var domains = []string{"a.example.com", "b.example.com", "c.example.com", "d.example.com", "e.example.com"}

// withRules is withLinks for links that have three rules each. Every domain has the same codes.
func withRules(b *testing.B, n int) (server *harness.Server, codes string) {
	server = harness.Embedded(b).Serve(b, harness.WithMetrics)
	for _, host := range domains {
		harness.Decode[contract.Domain](b, server.API("POST", "/domains", harness.JSON(contract.DomainRequest{Host: host})), 201)
		codes = addLinks(b, server, n/len(domains), func(i int) contract.LinkRequest {
			return contract.LinkRequest{URL: target(i), Domain: host, Code: fmt.Sprint("c", i), Rules: []contract.Rule{
				{If: contract.Conditions{OS: []string{"iOS"}}, URL: fmt.Sprint("https://apps.example.com/app/id", i)},
				{If: contract.Conditions{Device: []string{"mobile"}, Country: []string{"DE", "AT"}}, URL: fmt.Sprint("https://m.example.de/artikel/", i)},
				{If: contract.Conditions{Language: []string{"fr"}}, URL: fmt.Sprint("https://example.fr/articles/", i)},
			}}
		})
	}
	return server, codes
}

func startBare(b *testing.B, library string) string {
	binary, address := filepath.Join(b.TempDir(), "bare"), freeAddress(b)
	build := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "./testdata/bare")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output(b, build)
	start(b, exec.Command(binary, library, address, target(0)), address)
	return "http://" + address
}

func startNginx(b *testing.B) string {
	folder, address := b.TempDir(), freeAddress(b)
	config := writeFile(b, filepath.Join(folder, "nginx.conf"), fmt.Sprintf(`
		daemon off; worker_processes auto; pid nginx.pid; events {}
		http { access_log off; keepalive_requests 1000000000; server { listen %s; return 302 %s; } }`, address, target(0)))
	start(b, exec.Command(program(b, "nginx"), "-p", folder, "-e", "stderr", "-c", config), address)
	return "http://" + address
}

func BenchmarkRedirects(b *testing.B) {
	server, codes := withLinks(b, 10_000)
	var unknown []string
	for i := range 10_000 {
		unknown = append(unknown, fmt.Sprintf("x%05d", i))
	}
	ours := func(codes, share string, refused bool) func(time.Duration) sample {
		return inItsOwnTurns(server.Pid(), wrk(b, server.URL, visitors, refused, visits, codes, share))
	}
	ruled, aliases := withRules(b, 10_000)
	onDomains := append([]string{aliases, even}, domains...)
	compare(b, "Redirects over 10,000 links, clicks counted", *turn,
		contender{name: "bare net/http", run: wrk(b, startBare(b, "net/http"), visitors, false, visits, codes, even)},
		contender{name: "seq62, evenly", run: ours(codes, even, false)},
		contender{name: "seq62, domains and rules", run: inItsOwnTurns(ruled.Pid(), wrk(b, ruled.URL, visitors, false, visits, onDomains...))},
		contender{name: "seq62, ten hot links", run: ours(codes, mostly, false)},
		contender{name: "seq62, unknown codes", run: ours(writeCodes(b, unknown), even, true)},
		contender{name: "bare fasthttp", run: wrk(b, startBare(b, "fasthttp"), visitors, false, visits, codes, even)},
		contender{name: "nginx", run: wrk(b, startNginx(b), visitors, false, visits, codes, even)},
	)
}

// The turns are long enough for each server to fold its clicks several times.
func BenchmarkRedirectsOverAMillionLinks(b *testing.B) {
	small, few := withLinks(b, 10_000)
	large, many := withLinks(b, 1_000_000)
	peak := watchMemory(large.Pid())
	var smallWork, largeWork work
	compare(b, "Redirects over 1,000,000 links, clicks counted", 3**turn,
		contender{name: "10,000 links, evenly", run: inItsOwnTurns(small.Pid(), smallWork.count(wrk(b, small.URL, visitors, false, visits, few, even)))},
		contender{name: "1,000,000 links, evenly", run: inItsOwnTurns(large.Pid(), largeWork.count(wrk(b, large.URL, visitors, false, visits, many, even)))},
	)
	smallRate, largeRate := smallWork.finish(b, small.Pid()), largeWork.finish(b, large.Pid())
	fmt.Printf("With the backlog, which took %.1f s and %.1f s to fold after %v of visits: %.0f and %.0f a second, a ratio of %.2f\n",
		smallWork.backlog.Seconds(), largeWork.backlog.Seconds(), largeWork.time, smallRate, largeRate, largeRate/smallRate)
	fmt.Printf("Most memory held with 1,000,000 links: %d MiB\n", peak())
	if strings.Contains(large.Output(), "not counted") {
		b.Errorf("clicks were dropped: %s", large.Output())
	}
}

// work is all the turns of one server, the first too.
type work struct {
	requests      float64
	time, backlog time.Duration
}

func (w *work) count(run func(time.Duration) sample) func(time.Duration) sample {
	return func(length time.Duration) sample {
		s := run(length)
		w.requests, w.time = w.requests+s.rate*length.Seconds(), w.time+length
		return s
	}
}

// finish lets the server do what it has put off, and returns its rate with the time for that counted in.
func (w *work) finish(b *testing.B, pid int) float64 {
	inItsOwnTurns(pid, func(time.Duration) sample {
		w.backlog = busyTime(b, pid)
		return sample{}
	})(0)
	return w.requests / (w.time + w.backlog).Seconds()
}
