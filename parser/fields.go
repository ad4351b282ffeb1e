package parser

import "strings"

// fields are a structured record's values by lower-case dotted path. They are
// read from the unwrapped text and not by a decoder, because such records arrive
// escaped inside others, wrapped, or cut off.
type fields struct {
	text  *text
	spans map[string]span
}

type span struct{ start, end int }

const maxFieldDepth = 3

func newFields(t *text) fields { return fields{text: t, spans: make(map[string]span, 32)} }

// set keeps the first value of a path.
func (f fields) set(path string, value span) {
	if _, seen := f.spans[path]; !seen && strings.Count(path, ".") < 2*maxFieldDepth {
		f.spans[path] = value
	}
}

// get returns the value of the first path that is there.
func (f fields) get(paths ...string) string {
	for _, path := range paths {
		if s, ok := f.spans[path]; ok {
			return joined(f.text.s[s.start:s.end])
		}
	}
	return ""
}

// jsonFields reads the JSON object that has one of these keys.
func jsonFields(t *text, keys ...string) (fields, bool) {
	best := -1
	for _, key := range keys {
		// The least escaped one is the record's own. Any other is inside a value.
		// Quotes are everywhere in JSON, so the search is for the key's letters.
		for at := t.find(0, key[1:], false); at >= 0 && (best < 0 || t.depth[best] > 0); at = t.find(at+1, key[1:], false) {
			if at > 0 && t.s[at-1] == '"' && (best < 0 || t.depth[at-1] < t.depth[best]) {
				best = at - 1
			}
		}
	}
	if best < 0 {
		return fields{}, false
	}
	f := newFields(t)
	f.readObject(t.objectStart(best), t.depth[best], "", 0)
	return f, true
}

// objectStart walks back from a key to just inside its object.
func (t *text) objectStart(key int) int {
	inString, nesting := false, 0
	for i := key - 1; i >= 0; i-- {
		switch c := t.s[i]; {
		case c == recordEnd || c == '"' && t.depth[i] < t.depth[key]:
			return key
		case c == '"':
			inString = inString != (t.depth[i] == t.depth[key])
		case inString:
		case c == '}':
			nesting++
		case c == '{':
			if nesting--; nesting < 0 {
				return i + 1
			}
		}
	}
	return key
}

// readObject reads members from i to the object's end, and returns that end. Arrays add nothing to a path.
func (f fields) readObject(i int, depth uint16, parent string, nesting int) int {
	const maxNesting = 64
	t, path, wantKey, arrays := f.text, parent, true, 0
	for ; i < len(t.s) && nesting < maxNesting; i++ {
		switch c := t.s[i]; {
		case c == '}' || c == recordEnd || c == '"' && t.depth[i] < depth:
			return i
		case c == '"':
			value := span{i + 1, t.closingQuote(i)}
			switch i = value.end; {
			case wantKey:
				path, wantKey = parent+strings.ToLower(joined(t.s[value.start:value.end])), false
			case i < len(t.s) && strings.HasPrefix(t.s[value.start:i], `{"`):
				f.readObject(value.start+1, t.depth[value.start+1], path+".", nesting+1)
			case i < len(t.s) && t.s[i] == '"':
				f.set(path, value)
			}
		case c == '{':
			i = f.readObject(i+1, depth, path+".", nesting+1)
		case c == '[':
			arrays++
		case c == ']':
			arrays--
		case c == ',':
			wantKey = arrays <= 0
		case isDigit(c):
			start := i
			for i+1 < len(t.s) && isDigit(t.s[i+1]) {
				i++
			}
			f.set(path, span{start, i + 1})
		}
	}
	return len(t.s)
}

// closingQuote returns the end of the string that opens at i, or of its record if it is cut off.
func (t *text) closingQuote(open int) int {
	for i := open + 1; i < len(t.s); i++ {
		if t.s[i] == '"' && t.depth[i] <= t.depth[open] || t.s[i] == recordEnd {
			return i
		}
	}
	return len(t.s)
}
