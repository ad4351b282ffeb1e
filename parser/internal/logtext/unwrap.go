package logtext

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// Each level of escaping doubles the backslashes before a character, so any run
// of them can be undone at once without knowing how many levels there were.
// Only a quote needs the count, which is kept as its depth. The one place where
// a real backslash is common is a user name, so the Unwrapper tracks whether it
// is inside one: that tells the backslash in "CORP\\nina" from an escaped newline.

// MaxDepth is the most backslashes that are counted before a quote.
const MaxDepth = math.MaxUint16

// substitute stands for bytes that are not text. It is a control character, so no grant is ever built on it.
const substitute = 0x1a

// Unwrapper turns raw lines into text. It reuses its buffers: a text is valid until the next call.
type Unwrapper struct {
	// TooDeep says that some quote, in any call, had more than [MaxDepth] backslashes.
	TooDeep bool

	out   []byte
	depth []uint16
	// inUser says that a user name is open, and userDepth is the depth of its quote.
	inUser          bool
	userDepth       int
	sawEscapedBreak bool
}

// needsCare marks the bytes that cannot simply be copied.
var needsCare = func() (table [256]bool) {
	for c := range table {
		isPrintable := c >= ' ' && c <= '~'
		table[c] = !isPrintable || ascii.OneOf(byte(c), `\"'`)
	}
	return table
}()

// Unwrap takes lines that [AppendLine] has joined.
func (u *Unwrapper) Unwrap(raw []byte) Text {
	raw = undoEntities(raw)
	raw = undoDoubledQuotes(raw)
	u.reset(len(raw))
	for i := 0; i < len(raw); {
		plainStart := i
		for i < len(raw) && !needsCare[raw[i]] {
			i++
		}
		u.out = append(u.out, raw[plainStart:i]...)
		if i < len(raw) {
			i += u.writeSpecial(raw[i:])
		}
	}
	if u.sawEscapedBreak {
		u.trimGutters()
	}
	unwrapped := Of(string(u.out))
	unwrapped.depth = u.depth
	return unwrapped
}

// Bytes returns the last text without a copy. It is valid until the next call to Unwrap.
func (u *Unwrapper) Bytes() []byte { return u.out }

func (u *Unwrapper) reset(rawLen int) {
	longestText := 2 * rawLen // A byte of Windows-1252 grows to two.
	if len(u.depth) < longestText {
		u.depth = make([]uint16, longestText+MaxValue)
	}
	u.out = u.out[:0]
	u.inUser = false
	u.sawEscapedBreak = false
}

// writeSpecial handles the character or escape that raw starts with, and returns its length.
func (u *Unwrapper) writeSpecial(raw []byte) int {
	backslashes := 0
	for backslashes < len(raw) && raw[backslashes] == '\\' {
		backslashes++
	}
	rest := raw[backslashes:]
	switch {
	case len(rest) == 0:
		return backslashes
	case rest[0] == '"':
		u.writeQuote(backslashes)
		return backslashes + 1
	case backslashes > 0:
		return backslashes + u.writeEscaped(backslashes, rest)
	}
	r, size := decodeRune(rest)
	return size + u.writeRune(r, 0, rest[size:])
}

// writeEscaped handles what follows a run of backslashes, and returns how much of it was read.
func (u *Unwrapper) writeEscaped(backslashes int, rest []byte) int {
	// Inside a quoted value, the server's own doubling makes a real backslash longer than any escape.
	isRealBackslash := u.inUser && backslashes >= 2*(u.userDepth+1)
	r, size := decodeEscape(rest)
	isEscape := size > 0 && (!isRealBackslash || r == '"')
	switch {
	case !isEscape:
		r, size = decodeRune(rest)
		if !escapesItself(r, isRealBackslash) {
			u.out = append(u.out, '\\')
			return 0
		}
	case r == '\n':
		r = EscapedBreak
		u.sawEscapedBreak = true
	case r == '\r', r == '\f':
		return size // Dropped, since the text uses both as marks.
	}
	return size + u.writeRune(r, backslashes, rest[size:])
}

// escapesItself reports whether a backslash before r only protects it, as in \' and JSON's \/.
func escapesItself(r rune, isRealBackslash bool) bool {
	switch r {
	case '“', '”', '\'':
		return true
	case '/':
		return !isRealBackslash
	}
	return false
}

// writeRune writes the plain form of r, and returns how many of the bytes after it went with it.
func (u *Unwrapper) writeRune(r rune, backslashes int, after []byte) int {
	switch r {
	case '"', '“', '”':
		u.writeQuote(backslashes)
	case '\'':
		if !u.doublesApostrophe() {
			u.out = append(u.out, '\'')
		}
	case '‘', '’':
		if !u.inUser {
			r = '\''
		}
		u.out = utf8.AppendRune(u.out, r)
	case ascii.Escape:
		return colourCodeLength(after)
	case '\t', '\u00a0', '\u202f', '\u2007': // The last three are no-break spaces.
		u.out = append(u.out, ' ')
	case '\ufeff', '\u200b': // These have no width.
	case utf8.RuneError:
		u.out = append(u.out, substitute)
	case RecordEnd:
		u.out = append(u.out, RecordEnd)
		u.inUser = false
	default:
		u.out = utf8.AppendRune(u.out, r)
	}
	return 0
}

// doublesApostrophe reports whether another apostrophe would be YAML's doubling of the last, and not the end of an empty API group.
func (u *Unwrapper) doublesApostrophe() bool {
	return ascii.HasSuffix(u.out, "'") && !ascii.HasSuffix(u.out, "group '")
}

func (u *Unwrapper) writeQuote(depth int) {
	if depth > MaxDepth {
		depth = MaxDepth
		u.TooDeep = true
	}
	isPartOfUser := u.inUser && depth > u.userDepth
	if !isPartOfUser {
		u.inUser = u.quoteOpensUser()
		u.userDepth = depth
	}
	u.depth[len(u.out)] = uint16(depth)
	u.out = append(u.out, '"')
}

// quoteOpensUser reports whether a user name comes next. Of "User" it asks only for the last letter, which survives any wrapping.
func (u *Unwrapper) quoteOpensUser() bool {
	before := bytes.TrimRight(u.out, " \n\r")
	if ascii.HasSuffix(before, `"username":`) {
		return true
	}
	if len(before) == len(u.out) || !ascii.HasSuffix(before, "r") {
		return false
	}
	// A break before a quote stands for a space unless the quote closes a value.
	return ascii.HasSuffix(u.out, " ") || !u.inUser
}

// trimGutters strips the borders around escaped line breaks, which only now are visible.
func (u *Unwrapper) trimGutters() {
	kept := 0
	for start := 0; start < len(u.out); {
		end := len(u.out)
		if length := bytes.IndexAny(u.out[start:], "\n\r\f"); length >= 0 {
			end = start + length
		}
		from, to := contentBounds(u.out[start:end])
		copy(u.depth[kept:], u.depth[start+from:start+to])
		kept += copy(u.out[kept:], u.out[start+from:start+to])
		if end < len(u.out) {
			u.out[kept] = u.out[end]
			kept++
		}
		start = end + 1
	}
	u.out = u.out[:kept]
}
