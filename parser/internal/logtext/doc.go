// Package logtext undoes what loggers, terminals and browsers do to a message,
// and reads a grammar from what is left.
//
// An [Unwrapper] turns raw lines into a [Text]: it removes every level of
// escaping in one pass, and notes how deeply each quote was escaped. Line breaks
// stay in the text as marks, because a break may stand for a space or for nothing.
//
// A [Cursor] reads literals, values, lists and prose from a Text. It accepts a
// break anywhere, and ends a quoted value only at a quote of the opening one's
// depth, so that a value cannot forge the rest of its message. A read
// fails where a line of other text lies inside the value.
package logtext
