package localhttp

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAHandlerSeesWhatItWouldBehindNetHTTP(t *testing.T) {
	ours, standard := serveBoth(t, describe)
	one, other := dial(ours), dial(standard) // kept for all requests, so that what one leaves behind shows
	defer one.Close()
	defer other.Close()
	names := []string{"Cookie", "cookie", "User-Agent", "user-agent", "Accept", "x-odd_name", "Authorization", "Referer"}
	rapid.Check(t, func(t *rapid.T) {
		request := rapid.SampledFrom([]string{"GET", "POST", "PATCH", "DELETE", "PURGE"}).Draw(t, "method") + " " +
			rapid.StringMatching(`(http://other\.example)?(/(|\.|\.\.|a|Z|%2F|%25|é|\+|#|;)){1,4}(\?[a-z=&+%#?]*)?`).Filter(validTarget).Draw(t, "target") +
			" HTTP/1.1\r\nHost: " + rapid.SampledFrom([]string{"go.example", "GO.Example:8062", "[::1]:80"}).Draw(t, "host") + "\r\n"
		for range rapid.IntRange(0, 5).Draw(t, "headers") {
			request += rapid.SampledFrom(names).Draw(t, "name") + ":" + rapid.StringMatching(`[ a-z=;",é\t]{0,20}`).Draw(t, "value") + "\r\n"
		}
		body := strings.Repeat(rapid.StringMatching(`[a-z]`).Draw(t, "letter"), bodySizes.Draw(t, "size"))
		switch rapid.IntRange(0, 2).Draw(t, "framing") {
		case 0:
			request += "\r\n"
		case 1:
			request += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
		case 2:
			request += fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n1\r\n>\r\n%x\r\n%s<\r\n0\r\n\r\n", len(body)+1, body)
		}
		if got, want := one.ask(request), other.ask(request); got.Body != want.Body || got.Status != http.StatusOK {
			t.Fatalf("got  %d %.500s\nwant %d %.500s", got.Status, got.Body, want.Status, want.Body)
		}
	})
}

func validTarget(target string) bool {
	_, err := http.ReadRequest(bufio.NewReader(strings.NewReader(get(target))))
	return err == nil
}

func TestABodyThatIsCutShortNeverPassesForWhole(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.ReadAll(r.Body); err != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	for _, size := range []int{10, 100_000} {
		for _, framing := range []string{"Content-Length: %d\r\n\r\n%s", "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s"} {
			c := dial(address)
			fmt.Fprintf(c, "POST / HTTP/1.1\r\nHost: a\r\n"+framing, size+1, strings.Repeat("x", size))
			_ = c.CloseWrite()
			if got := c.ask(""); got.Status != http.StatusBadRequest {
				t.Errorf("%d bytes after %q got the status %d", size, framing, got.Status)
			}
			_ = c.Close()
		}
	}
}

func TestABodyThatNobodyReadIsNotTakenForARequest(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })
	for _, times := range []int{1, 1000} {
		body := strings.Repeat(get("/hidden"), times)
		for _, framing := range []string{"Content-Length: %d\r\n\r\n%s", "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"} {
			c := dial(address)
			first := c.ask(fmt.Sprintf("POST /first HTTP/1.1\r\nHost: a\r\n"+framing, len(body), body) + get("/second"))
			second, want := c.ask(""), "/second"
			if first.Closes {
				want = ""
			}
			if first.Body != "/first" || second.Body != want || first.Closes != strings.Contains(framing, "chunked") {
				t.Errorf("%d times after %q: got %+v and %+v", times, framing, first, second)
			}
			_ = c.Close()
		}
	}
}

func TestAClientThatSendsAllBeforeItReadsLearnsWhyItWasRefused(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) })
	long := strings.Repeat("x", 8<<20) // more than the system buffers
	for request, want := range map[string]int{
		fmt.Sprintf("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n", len(long)): http.StatusRequestEntityTooLarge,
		"GET / HTTP/1.1\r\nHost: a\r\nCookie: a=":                                          http.StatusRequestHeaderFieldsTooLarge,
		get("/%zz"): http.StatusBadRequest,
	} {
		c := dial(address)
		if _, err := io.WriteString(c, request+long); err != nil {
			t.Errorf("after %q: %v", request, err)
		} else if got := c.ask(""); got.Status != want {
			t.Errorf("%q got %d, want %d", request, got.Status, want)
		}
		_ = c.Close()
	}
}

func TestAHandlerStartsBeforeMostOfASmallBodyHasCome(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	if got := askOnce(address, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 900\r\n\r\n{"); got.Status != http.StatusUnauthorized {
		t.Errorf("got %+v", got)
	}
}
