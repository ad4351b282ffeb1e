package parser

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// memo remembers the denials of one-line records. A controller that is denied
// in a loop repeats the same few lines, which differ only in their time.
type memo struct {
	// enabled is set by large writes. A trickle gains nothing, and there may be hundreds of them at once.
	enabled bool
	denials map[string][]Denial
	key     []byte
	// recording collects what the line under key gives.
	recording []Denial
}

const maxMemoLines = 8192

// lookUp returns a window's denials if it has been read before. If not, it notes whether store may keep them.
func (m *memo) lookUp(w *window) ([]Denial, bool) {
	m.key, m.recording = m.key[:0], nil
	if !m.enabled || len(w.lines) != 1 || len(w.raw) > logtext.MaxValue || !ascii.HasSuffix(w.raw, string(logtext.RecordEnd)) || !logtext.StartsRecord(w.raw) {
		return nil, false
	}
	from, to := timeIn(w.raw)
	m.key = append(append(m.key, w.raw[:from]...), w.raw[to:]...)
	denials, ok := m.denials[string(m.key)]
	if !ok && bytes.Contains(w.raw, []byte("udit")) {
		m.forget() // An audit entry's result depends on the entries before it.
	}
	return denials, ok
}

func (m *memo) record(d *Denial) {
	if len(m.key) > 0 {
		m.recording = append(m.recording, *d)
	}
}

func (m *memo) store() {
	if len(m.key) == 0 {
		return
	}
	if m.denials == nil || len(m.denials) == maxMemoLines {
		m.denials = map[string][]Denial{}
	}
	m.denials[string(m.key)] = m.recording
	m.forget()
}

func (m *memo) forget() { m.key = m.key[:0] }

// timeIn locates the time at the start of a record, or in one of its first fields.
func timeIn(line []byte) (from, to int) {
	from = 1 // klog's severity, or the first digit
	if line[0] == '{' || ascii.IsLower(line[0]) {
		from = 0
		for _, key := range []string{`"ts":`, `"time":`, `imestamp":`, `time=`, `ts=`} {
			if at := bytes.Index(line[:min(len(line), 48)], []byte(key)); at >= 0 {
				from = at + len(key)
				break
			}
		}
		if line[from] == '"' {
			from++
		}
	}
	for to = from; ascii.IsDigit(line[to]) || ascii.OneOf(line[to], " -:./TZ+"); {
		to++ // The line ends in recordEnd, which stops this.
	}
	return from, to
}
