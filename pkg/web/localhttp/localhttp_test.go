package localhttp

import (
	"context"
	"errors"
	"net"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/seq62/seq62/pkg/web/connlimit"
)

func TestAStopWaitsForARequestButNotForEver(t *testing.T) {
	for toFinish, want := range map[time.Duration]error{time.Hour: nil, time.Millisecond: context.DeadlineExceeded} {
		listener, entered, goOn := listen(t), make(chan struct{}), make(chan struct{})
		stop := serveOn(t, listener, toFinish, func(_ http.ResponseWriter, r *http.Request) {
			close(entered)
			select {
			case <-goOn:
			case <-r.Context().Done():
			}
		})
		got := make(chan reply)
		go func() { got <- askOnce(listener.Addr().String(), get("/")) }()
		if <-entered; want == nil {
			time.AfterFunc(50*time.Millisecond, func() { close(goOn) })
		}
		if err, answer := stop(), <-got; !errors.Is(err, want) || answer.Whole != (want == nil) {
			t.Errorf("with %v to finish, the stop gave %v and the client got %+v", toFinish, err, answer)
		}
	}
}

func TestAStopDoesNotWaitForAStrangersUnfinishedRequest(t *testing.T) {
	listener := listen(t)
	stop, c := serveOn(t, listener, connlimit.Default.Timeouts.Request/2, describe), dial(listener.Addr().String())
	defer c.Close()
	c.ask(get("/") + "GET / HT")
	if err := stop(); err != nil {
		t.Error(err)
	}
}

func TestTheServerItselfAnswersAQuestionAboutNoPath(t *testing.T) {
	if got := askOnce(serve(t, http.NotFound), "OPTIONS * HTTP/1.1\r\nHost: a\r\n\r\n"); got.Status != http.StatusOK {
		t.Errorf("got %+v", got)
	}
}

func TestAServerThatIsStoppedAtOnceEnds(t *testing.T) {
	listener := listen(t)
	if err := serveOn(t, listener, time.Hour, describe)(); err != nil {
		t.Error(err)
	}
	if _, err := listener.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("its listener gave %v", err)
	}
}

// outOfFiles fails once, as a process does that has too many files open.
type outOfFiles struct {
	net.Listener
	failed bool
}

func (l *outOfFiles) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, &net.OpError{Op: "accept", Err: syscall.EMFILE}
	}
	return l.Listener.Accept()
}

func TestTooManyOpenFilesDoNotStopTheServer(t *testing.T) {
	listener := listen(t)
	serveOn(t, &outOfFiles{Listener: listener}, 0, describe)
	if got := askOnce(listener.Addr().String(), get("/")); got.Status != http.StatusOK {
		t.Errorf("got %d", got.Status)
	}
}
