package connlimit_test

import (
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/web/connlimit"
)

const soon = 30 * time.Millisecond

type timeouts = connlimit.Timeouts

func withTimeouts(given timeouts) connlimit.Limits {
	given.CheckEvery = time.Millisecond
	return connlimit.Limits{Connections: 9, Memory: 1 << 20, Timeouts: given}
}

func TestAClientThatStopsIsCutOffByTheTimeoutOfThatStageAlone(t *testing.T) {
	const get = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
	for name, test := range map[string]struct {
		sent    string
		timeout func(*timeouts) *time.Duration
	}{
		"before its first byte":  {"", func(t *timeouts) *time.Duration { return &t.Request }},
		"in the headers":         {get[:20], func(t *timeouts) *time.Duration { return &t.Request }},
		"in a caller's body":     {post("/known", 9), func(t *timeouts) *time.Duration { return &t.Request }},
		"after a reply":          {get, func(t *timeouts) *time.Duration { return &t.Idle }},
		"in a stranger's reply":  {"GET /?endless HTTP/1.1\r\nHost: a\r\n\r\n", func(t *timeouts) *time.Duration { return &t.Reply }},
		"in a caller's download": {"GET /known?endless HTTP/1.1\r\nHost: a\r\n\r\n", func(t *timeouts) *time.Duration { return &t.CallerReply }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var only timeouts
			*test.timeout(&only) = soon
			s := serve(t, withTimeouts(only))
			s.send(test.sent)
			s.waitFor("the connection to be closed", s.hasClosed)

			const patient = 10 * soon // for the first bytes to come
			others := timeouts{Request: patient, Idle: patient, Reply: patient, CallerReply: patient}
			*test.timeout(&others) = 0
			s = serve(t, withTimeouts(others))
			s.send(test.sent)
			if time.Sleep(2 * patient); s.hasClosed() {
				t.Error("another time-out closed it")
			}
		})
	}
}

func TestAHandlerMayTakeLongerThanARequestMayToCome(t *testing.T) {
	s := serve(t, withTimeouts(timeouts{Request: slow / 2, Idle: slow / 2, Reply: slow / 2}))
	if !answered(s.send(post("/?slow", 1)), last) {
		t.Error("no reply")
	}
}
