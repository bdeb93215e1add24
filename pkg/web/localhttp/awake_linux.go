package localhttp

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// pollForBytes asks the system again and again whether a read would return, for so long at most.
func pollForBytes(conn *net.TCPConn, within time.Duration) (ready bool) {
	raw, err := conn.SyscallConn()
	return err == nil && raw.Control(func(socket uintptr) {
		asked := []unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}
		for began := time.Now(); !ready && time.Since(began) < within; {
			found, _ := unix.Poll(asked, 0)
			ready = found > 0
		}
	}) == nil && ready
}
