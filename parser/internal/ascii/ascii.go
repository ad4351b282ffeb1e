// Package ascii tests single bytes and the ends of byte slices. Every function
// is small enough to be inlined, and none decodes UTF-8 or allocates.
package ascii

import "strings"

// Escape is the control character that opens a terminal's colour code.
const Escape = 0x1b

// IsDigit reports whether c is one of 0 to 9.
func IsDigit(c byte) bool { return c >= '0' && c <= '9' }

// IsLower reports whether c is one of a to z.
func IsLower(c byte) bool { return c >= 'a' && c <= 'z' }

// IsLetter reports whether c is one of a to z, in either case.
func IsLetter(c byte) bool { return IsLower(c | 0x20) }

// IsAlnum reports whether c is a letter or a digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// OneOf reports whether c is in set.
func OneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// HasPrefix reports whether b begins with s.
func HasPrefix(b []byte, s string) bool { return len(b) >= len(s) && string(b[:len(s)]) == s }

// HasSuffix reports whether b ends with s.
func HasSuffix(b []byte, s string) bool { return len(b) >= len(s) && string(b[len(b)-len(s):]) == s }
