package clue

import "encoding/binary"

// A gram is loaded as eight bytes: its own six in the low end, and two spare ones that slot ignores.
const (
	loadLen  = 8
	gramMask = 1<<(8*gramLen) - 1
	// multiplier ends in 16 zero bits, which shift the two spare bytes out of the product.
	multiplier = 0x79B97F4A7C15 << (64 - 8*gramLen)
)

func slot(gram uint64) uint64 { return gram * multiplier >> (64 - slotBits) }

func loadGram(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func gramAt(b []byte, at int) uint64 {
	if at+loadLen <= len(b) {
		return loadGram(b[at:])
	}
	return paddedGram(b[at:])
}

func paddedGram(b []byte) uint64 {
	var padded [loadLen]byte
	copy(padded[:], b)
	return loadGram(padded[:])
}
