package clue

import "strings"

// partLen is the shortest length at which one key survives a line break anywhere.
const partLen = 2 * keyLen

// RarestPart shortens a long phrase to the 18 bytes that share the fewest
// grams with commonText, so that ordinary input seldom leaves the hot loop.
func RarestPart(phrase, commonText string) string {
	rarest, fewest := phrase, len(phrase)
	for start := 0; start+partLen <= len(phrase) && fewest > 0; start++ {
		part := phrase[start : start+partLen]
		shared := sharedGrams(part[:keyLen], commonText) + sharedGrams(part[keyLen:], commonText)
		if shared < fewest {
			rarest, fewest = part, shared
		}
	}
	return rarest
}

func sharedGrams(key, commonText string) int {
	shared := 0
	for offset := range stride {
		if strings.Contains(commonText, key[offset:offset+gramLen]) {
			shared++
		}
	}
	return shared
}
