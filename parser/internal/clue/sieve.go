package clue

import "math/bits"

// On ordinary logs one gram in a hundred passes the filter, and the mispredicted
// branches for those take as long as all the rest. So a long text is sieved first,
// in two passes whose branches do not depend on it:
//
//  1. List the grams that some phrase has.
//  2. Keep those around which the whole of some key lies.
//
// Neither pass drops a gram that would be a hit, and few others are left.

const (
	// A sieve marks the grams of a span in the bits of one word, and lists those of a batch.
	spanLen  = 64 * stride
	batchLen = 32 * spanLen
	// sieveMargin is how many bytes a sieve may read on each side of its batch.
	sieveMargin = 8

	gramBits = 16
	keyBits  = 16
)

// sieve holds 1 for each hash that a phrase has, and 0 for the rest.
type sieve struct {
	grams [1 << gramBits]uint8
	keys  [1 << keyBits]uint8
}

// batch is a part of the text, with its margins.
type batch = [sieveMargin + batchLen + sieveMargin]byte

// gramList holds offsets in a batch. It has room for all its grams, and for what appendMarked writes past them.
type gramList [batchLen/stride + 4]uint16

func (s *sieve) add(key []byte) {
	s.keys[keyHash(key)] = 1
	for offset := range stride {
		s.grams[gramHash(paddedGram(key[offset:]))] = 1
	}
}

func gramHash(gram uint64) uint64 { return gram * multiplier >> (64 - gramBits) }

func keyHash(key []byte) uint64 {
	const oddMultiplier = 0x9E3779B97F4A7C15
	return (loadGram(key) + uint64(key[keyLen-1])<<4) * oddMultiplier >> (64 - keyBits)
}

// sift returns the offsets of the grams in a batch that may be hits, in order. It uses the storage of list.
func (s *sieve) sift(text *batch, list *gramList) []uint16 {
	count := 0
	for at := sieveMargin; at < sieveMargin+batchLen; at += spanLen {
		marks := s.markGrams((*[spanLen + stride]byte)(text[at:]))
		count = appendMarked(list, count, at, marks)
	}
	kept := 0
	for _, at := range list[:count] {
		list[kept] = at
		around := (*[stride - 1 + keyLen]byte)(text[at-(stride-1):])
		hasKey := s.keys[keyHash(around[0:])] | s.keys[keyHash(around[1:])] | s.keys[keyHash(around[2:])] | s.keys[keyHash(around[3:])]
		kept += int(hasKey)
	}
	return list[:kept]
}

// markGrams is the hot loop. Bit i of its result is set if some phrase may have the span's gram i.
func (s *sieve) markGrams(span *[spanLen + stride]byte) (marks uint64) {
	const step = 8 * stride
	grams := &s.grams
	for at := spanLen - step; at >= 0; at -= step {
		run := (*[step + stride]byte)(span[at:]) // An array needs no bounds checks.
		eight := uint64(grams[gramHash(loadGram(run[28:]))])
		eight = 2*eight + uint64(grams[gramHash(loadGram(run[24:]))])
		eight = 2*eight + uint64(grams[gramHash(loadGram(run[20:]))])
		eight = 2*eight + uint64(grams[gramHash(loadGram(run[16:]))])
		eight = 2*eight + uint64(grams[gramHash(loadGram(run[12:]))])
		eight = 2*eight + uint64(grams[gramHash(loadGram(run[8:]))])
		eight = 2*eight + uint64(grams[gramHash(loadGram(run[4:]))])
		eight = 2*eight + uint64(grams[gramHash(loadGram(run[0:]))])
		marks = marks<<8 | eight
	}
	return marks
}

// appendMarked lists a span's marked grams, and returns the new count.
// It writes four at a time, marked or not, so that its loop nearly always runs once.
func appendMarked(list *gramList, count, spanStart int, marks uint64) int {
	total := count + bits.OnesCount64(marks)
	for {
		four := (*[4]uint16)(list[count:])
		for i := range four {
			four[i] = uint16(spanStart + stride*bits.TrailingZeros64(marks))
			marks &= marks - 1
		}
		count += len(four)
		if marks == 0 {
			return total
		}
	}
}
