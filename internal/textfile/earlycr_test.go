package textfile

import (
	"io"
	"strings"
	"testing"
)

func TestLineEndsThatTheFirstPieceDoesNotShow(t *testing.T) {
	for saved, want := range map[string]string{
		"first\r|second\r":        "first\nsecond\n",
		"fir|st|\rsecond\r":       "first\nsecond\n",
		"first\r|\nsecond\r\n":    "first\nsecond\r\n",
		"first|\r\nsecond\r\n":    "first\nsecond\r\n",
		"first|\n|10%\r20%\n":     "first\n10%\r20%\n",
		"a\x00b\x00|\r\x00|c\x00": "ab\nc",
	} {
		var written strings.Builder
		w := NewWriter(&written)
		var pieces []io.Reader
		for piece := range strings.SplitSeq(saved, "|") {
			pieces = append(pieces, strings.NewReader(piece))
			_, err := io.WriteString(w, piece)
			must(t, err)
		}
		read, err := decodeAll(io.MultiReader(pieces...))
		must(t, err, w.Close())
		if read != want || written.String() != want {
			t.Errorf("%q is read as %q and written as %q, want %q", saved, read, &written, want)
		}
	}
}

func TestLongFirstLineIsPlainUnlessItEndsInCR(t *testing.T) {
	long := strings.Repeat("a", 2*maxHead)
	for rest, want := range map[string]bool{"": true, "\nb\n": true, "\r\nb\r\n": true, "\rb\r": false} {
		if got := IsPlain(strings.NewReader(long + rest)); got != want {
			t.Errorf("before %q, IsPlain is %v", rest, got)
		}
	}
}
