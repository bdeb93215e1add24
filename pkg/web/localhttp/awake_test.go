package localhttp

import "testing"

func TestOnlyAConnectionThatIsAloneStaysAwakeAndNotSoonAfterAWaitInVain(t *testing.T) {
	listener := &awakeListener{Listener: listen(t)}
	defer listener.Close()
	accept := func() *awakeConn {
		silent := dial(listener.Addr().String())
		t.Cleanup(func() { _ = silent.Close() })
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn.(*awakeConn)
	}
	// No bytes ever come, so each wait is in vain. A read of nothing then returns at once.
	waits := func(reads int, inTurn ...*awakeConn) (count int) {
		for i := range reads {
			conn := inTurn[i%len(inTurn)]
			before := conn.plainReads
			if _, _ = conn.Read(nil); before == 0 && conn.plainReads == readsAfterMiss {
				count++
			}
		}
		return count
	}
	first, second := accept(), accept()
	if got := waits(1000, first, second); got != 0 {
		t.Errorf("two connections that take turns waited %d times", got)
	}
	if got := waits(10*readsAfterMiss, first); got != 10 {
		t.Errorf("a connection that is alone waited %d times in %d reads", got, 10*readsAfterMiss)
	}
}
