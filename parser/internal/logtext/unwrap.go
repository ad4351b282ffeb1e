package logtext

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// Unwrapper turns raw lines into text. It undoes every level of escaping in one
// pass, and reuses its buffers: a text is valid until the next call.
type Unwrapper struct {
	out   []byte
	depth []uint16
	// inUser and quoteDepth describe an open user name. They tell the backslash in "CORP\\nina" from an escaped newline.
	inUser          bool
	quoteDepth      int
	sawEscapedBreak bool
	// TooDeep says that some quote had more backslashes than a depth can hold.
	TooDeep bool
}

// MaxDepth is the most backslashes that are counted before a quote.
const MaxDepth = math.MaxUint16

// substitute stands for bytes that are not text. It is a control character, so no grant is ever built on it.
const substitute = 0x1a

var needsCare = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c >= 0x7f || c == '\\' || c == '"' || c == '\''
	}
	return table
}()

// Unwrap takes lines that are already joined by break marks.
func (u *Unwrapper) Unwrap(raw []byte) Text {
	raw = undoDoubledQuotes(undoEntities(raw))
	if len(u.depth) < 2*len(raw) { // A byte of Windows-1252 grows to two.
		u.depth = make([]uint16, 2*len(raw)+MaxValue)
	}
	u.out, u.inUser, u.sawEscapedBreak = u.out[:0], false, false
	for i := 0; i < len(raw); {
		plain := i
		for i < len(raw) && !needsCare[raw[i]] {
			i++
		}
		u.out = append(u.out, raw[plain:i]...)
		if i < len(raw) {
			i += u.special(raw[i:])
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

// special handles the character or escape that raw starts with, and returns its length.
func (u *Unwrapper) special(raw []byte) int {
	run := 0
	for run < len(raw) && raw[run] == '\\' {
		run++
	}
	if run == len(raw) {
		return run
	}
	rest := raw[run:]
	if rest[0] == '"' {
		u.quote(run)
		return run + 1
	}
	// Inside a quoted value, the server's own doubling makes a real backslash longer than any escape.
	literal := u.inUser && run >= 2*(u.quoteDepth+1)
	r, size := utf8.DecodeRune(rest)
	if r == utf8.RuneError && size == 1 {
		r = fromWindows1252(rest[0])
	}
	if run > 0 {
		switch escaped, n := decodeEscape(rest); {
		case n > 0 && (!literal || escaped == '"'):
			r, size = escaped, n
			switch r {
			case '\n':
				r, u.sawEscapedBreak = EscapedBreak, true
			case '\r', '\f':
				return run + size
			}
		case r == '“' || r == '”' || r == '\'' || r == '/' && !literal:
		default:
			u.out = append(u.out, '\\')
			return run
		}
	}
	return run + size + u.character(r, run, rest[size:])
}

// character writes r, and returns how many of the bytes after it went with it.
func (u *Unwrapper) character(r rune, run int, after []byte) int {
	switch r {
	case '"', '“', '”':
		u.quote(run)
	case '\'':
		if len(u.out) == 0 || u.out[len(u.out)-1] != '\'' || bytes.HasSuffix(u.out, []byte("group '")) {
			u.out = append(u.out, '\'') // YAML doubles apostrophes.
		}
	case '‘', '’':
		if !u.inUser {
			r = '\''
		}
		u.out = utf8.AppendRune(u.out, r)
	case ascii.Escape:
		return colourCodeLength(after)
	case '\t', '\u00a0', '\u202f', '\u2007':
		u.out = append(u.out, ' ')
	case '\ufeff', '\u200b':
	case utf8.RuneError:
		u.out = append(u.out, substitute)
	case LineBreak, EscapedBreak, RecordEnd:
		u.out, u.inUser = append(u.out, byte(r)), u.inUser && r != RecordEnd
	default:
		u.out = utf8.AppendRune(u.out, r)
	}
	return 0
}

func (u *Unwrapper) quote(depth int) {
	if depth > MaxDepth {
		depth, u.TooDeep = MaxDepth, true
	}
	n := len(u.out)
	if !u.inUser || depth <= u.quoteDepth {
		// A break before a quote stands for a space unless the quote closes a value.
		before := bytes.TrimRight(u.out, " \n\r")
		u.inUser = len(before) < n && ascii.HasSuffix(before, "r") && (u.out[n-1] == ' ' || !u.inUser) || ascii.HasSuffix(before, `"username":`)
		u.quoteDepth = depth
	}
	u.depth[n] = uint16(depth)
	u.out = append(u.out, '"')
}

// trimGutters strips the borders around escaped line breaks, which only now are visible.
func (u *Unwrapper) trimGutters() {
	kept := 0
	for start := 0; start < len(u.out); {
		end := len(u.out)
		if n := bytes.IndexAny(u.out[start:], "\n\r\f"); n >= 0 {
			end = start + n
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
