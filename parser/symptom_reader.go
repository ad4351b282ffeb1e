package parser

import (
	"bytes"
	"strings"
	"sync"

	"github.com/rbactriage/rbactriage/parser/internal/clue"
	"github.com/rbactriage/rbactriage/parser/internal/frame"
)

// A symptom is read from one raw line, with no record and no unwrapping. Its
// phrases join the families' clues in the one search, so ordinary lines cost
// nothing more, and a line in which a denial starts is never looked at.
//
// Some words are any program's, and only a stack trace shows whose they are.
// Such a line is judged by the bytes around it, and waits here for those below
// it, so that it holds up no denial.

// excerptLead and maxExcerpt place a symptom's Message in a long line.
const (
	excerptLead = 200
	maxExcerpt  = 400
)

// commonNearSymptoms holds what healthy logs share with the symptoms' phrases.
const commonNearSymptoms = ` Waiting for caches to sync Caches are synced Caches populated Error syncing informers timed out waiting for the ` +
	`kubernetes.io/ Kubernetes "status": status code=200 responseStatus Response response connection Authorization metrics Unable to unable to ` +
	`Handled Exception requirements release character returned Error from invalid ResponseComplete`

// symptomFinder has the families' clues, and each wording's phrases in the group of its place.
var symptomFinder = sync.OnceValue(func() *clue.Finder {
	finder := knownFamilies().finder.Ungrouped()
	for place := range wordings {
		for _, phrase := range wordings[place].phrases {
			finder.AddWhole(phrase, place, commonText+commonNearSymptoms)
		}
	}
	return finder
})

// symptomReader turns lines into symptoms. It is the Scanner's [frame.Watcher].
type symptomReader struct {
	emit   func(Symptom)
	finder *clue.Finder
	// places is reused for each line's wordings.
	places []int
	// waiting has copies of the sightings whose After is still short, so all are from the last [frame.Reach] bytes.
	waiting []frame.Sighting
	// signless has, for a wording, the offset at which its last search for a sign ended without one.
	signless map[*wording]int64
}

// See emits a line's symptom, if it has one.
func (r *symptomReader) See(seen frame.Sighting) {
	isDecided := r.read(&seen, len(seen.After) == frame.Reach)
	if isDecided {
		return
	}
	seen.Line = bytes.Clone(seen.Line)
	seen.Before = bytes.Clone(seen.Before)
	seen.After = bytes.Clone(seen.After)
	r.waiting = append(r.waiting, seen)
}

// More adds to what follows the waiting lines, and reads those that then have enough.
func (r *symptomReader) More(block []byte) {
	stillWaiting := r.waiting[:0]
	for _, seen := range r.waiting {
		lacking := frame.Reach - len(seen.After)
		seen.After = append(seen.After, block[:min(len(block), lacking)]...)
		if len(seen.After) == frame.Reach {
			r.read(&seen, true)
		} else {
			stillWaiting = append(stillWaiting, seen)
		}
	}
	r.waiting = stillWaiting
}

// flush reads the waiting lines by what has followed them so far.
func (r *symptomReader) flush() {
	for i := range r.waiting {
		r.read(&r.waiting[i], true)
	}
	r.waiting = nil
}

// read emits the symptom of the first wording that fits. It is undecided if that takes neighbours that are yet to come.
func (r *symptomReader) read(seen *frame.Sighting, hasNeighbours bool) (isDecided bool) {
	r.places = r.finder.GroupsIn(seen.Line, r.places)
	for _, place := range r.places {
		w := &wordings[place]
		at := indexOfAny(seen.Line, w.phrases)
		// On a huge line, such as an export, far words belong to other entries.
		words := seen.Line[max(0, at-frame.Reach):min(len(seen.Line), at+frame.Reach)]
		name, fits := w.fitsLine(words)
		if !fits {
			continue
		}
		if w.needsNeighbours() && !hasNeighbours {
			return false
		}
		if r.fitsNeighbours(w, seen, words) {
			r.emit(Symptom{Kind: w.kind, Count: 1, Line: seen.Number, Message: excerpt(seen.Line, at), Name: name})
			break
		}
	}
	return true
}

func (r *symptomReader) fitsNeighbours(w *wording, seen *frame.Sighting, words []byte) bool {
	if len(w.near) > 0 && !r.hasSign(w, seen, words) {
		return false
	}
	return !w.bodyMayFollow || !showsStatusBody(seen.After)
}

// hasSign does not search again where it found none, or a log full of another program's 403s would be searched 40 times over.
func (r *symptomReader) hasSign(w *wording, seen *frame.Sighting, words []byte) bool {
	const longestSign = 32
	var found bool
	if searched := r.signless[w] - seen.End; searched > 0 {
		unsearched := seen.After[min(max(0, int(searched)-longestSign), len(seen.After)):]
		found = hasAny(unsearched, w.near)
	} else {
		found = hasAny(words, w.near) || hasAny(seen.After, w.near) || hasAny(seen.Before, w.near)
	}
	if found {
		delete(r.signless, w)
	} else {
		r.signless[w] = seen.End + int64(len(seen.After))
	}
	return found
}

func excerpt(line []byte, at int) string {
	if len(line) > maxExcerpt {
		line = line[max(0, at-excerptLead):]
		line = line[:min(len(line), maxExcerpt)]
	}
	return strings.ToValidUTF8(string(bytes.TrimSpace(line)), "")
}
