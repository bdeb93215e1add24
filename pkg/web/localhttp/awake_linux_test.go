package localhttp

import (
	"net"
	"testing"
)

func TestAConnectionPollsWhileItIsAloneAndItsClientIsQuick(t *testing.T) {
	listener := &awakeListener{Listener: listen(t)}
	defer listener.Close()
	accept := func() (server *awakeConn, client net.Conn) {
		client = dial(listener.Addr().String())
		t.Cleanup(func() { _ = client.Close() })
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn.(*awakeConn), client
	}
	// While no bytes come, each poll is in vain. A read of nothing then returns at once.
	polls := func(reads int, inTurn ...*awakeConn) (count int) {
		for i := range reads {
			conn := inTurn[i%len(inTurn)]
			if conn.plainReads == 0 && listener.lastReader.Load() == conn {
				count++
			}
			_, _ = conn.Read(nil)
		}
		return count
	}
	first, client := accept()
	second, _ := accept()
	if got := polls(1000, first, second); got != 0 {
		t.Errorf("two connections that take turns polled %d times", got)
	}
	polls(2*longestRest, first)
	if got := polls(10*(longestRest+1), first); got != 10 {
		t.Errorf("a connection with a slow client polled %d times in about %d reads", got, 10*longestRest)
	}

	_, _ = client.Write([]byte("ab"))
	_, _ = first.Read(make([]byte, 1)) // the other byte waits, so the polls that follow succeed
	polls(longestRest+1, first)
	_, _ = first.Read(make([]byte, 1))
	if got := polls(2, first); got != 2 {
		t.Error("one poll in vain stopped the polls for a quick client")
	}
}
