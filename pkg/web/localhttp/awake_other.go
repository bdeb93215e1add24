//go:build !linux

package localhttp

import (
	"net"
	"time"
)

// getsBytes does not wait here, since the gain was measured on Linux only.
func getsBytes(*net.TCPConn, time.Duration) bool { return false }
