package connlimit

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyACallersUploadMayTakeLongerThanTheLimit(t *testing.T) {
	for known, want := range map[bool]error{true: nil, false: os.ErrDeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			client, server := net.Pipe()
			c := &Conn{Conn: server}
			c.since.Store(now())
			c.begun.Store(true)
			c.known.Store(known)
			go func() {
				defer client.Close()
				for range 3 {
					time.Sleep(Default.Timeouts.Request * 2 / 3)
					c.check(Default.Timeouts, now())
					synctest.Wait()
					_, _ = io.WriteString(client, "more")
				}
			}()
			_, err := io.ReadAll(c)
			if _ = server.Close(); !errors.Is(err, want) {
				t.Errorf("with known %v the upload ended with %v, want %v", known, err, want)
			}
			time.Sleep(time.Hour) // for the client to end
		})
	}
}

// BenchmarkOrdinaryRequest times all that the limits add to a browser's request.
func BenchmarkOrdinaryRequest(b *testing.B) {
	request := []byte(strings.Repeat("Some-Header: "+strings.Repeat("x", 35)+"\r\n", 15))
	c := &Conn{Conn: filled{}}
	for b.Loop() {
		_, _ = c.Read(request)
		c.Rest()
	}
}

// filled is a connection whose reads leave the buffer as it is.
type filled struct{ net.Conn }

func (filled) Read(p []byte) (int, error) { return len(p), nil }
