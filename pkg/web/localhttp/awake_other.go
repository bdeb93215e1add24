//go:build !linux

package localhttp

import (
	"net"
	"time"
)

// pollForBytes does not wait here, since the gain was measured on Linux only.
func pollForBytes(*net.TCPConn, time.Duration) bool { return false }
