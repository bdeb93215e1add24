// Package backup writes and reads the one kind of backup that both stores have: a
// stream of items, in blocks with checksums. docs/stored-items.md gives its layout.
//
// Each checksum covers all that came before it. So a block that is missing, repeated
// or out of order fails as a changed byte does.
package backup

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

const (
	// start opens every backup. The version and a checksum follow it, in every version.
	start   = "seq62 backup\n"
	version = 1

	// fullBlock is the size of its rows at which a block ends.
	fullBlock = 64 << 10
	// maxBlock has room for a block that is nearly full, and then the largest item.
	maxBlock = 2 << 20
	// wordSize is the size of the version, of a block's length and of a checksum.
	wordSize = 4
)

// Why a stream is refused. Match with errors.Is.
var (
	ErrNotBackup = errors.New("that is not a seq62 backup; if it is a compressed one, unpack it first")
	ErrDamaged   = errors.New("the backup is damaged")
	ErrNewer     = errors.New("upgrade seq62")
)

var order = binary.BigEndian

// checksum is the CRC-32C of a stream so far, without the checksums in it. To count
// them in would bring a CRC back to the same value after each block.
type checksum uint32

func (c *checksum) add(data []byte) {
	*c = checksum(crc32.Update(uint32(*c), crc32.MakeTable(crc32.Castagnoli), data))
}
