package logtext

// Effort counts the bytes of a text that have been read as prose or as lists. Those have no near
// bound, so each of many unfinished messages would run over all the ones that follow it.
type Effort int

// isOverworked reports whether the reads overlap far more than those of whole messages can.
func (t *Text) isOverworked() bool {
	const maxPasses = 4
	return int(t.Effort) > maxPasses*len(t.Plain)+maxProse
}
