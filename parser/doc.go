// Package parser finds Kubernetes denials in logs, events, audit entries and pasted text.
//
// It works in layers, so that almost every byte is touched only by the first:
//
//  1. finder.go searches blocks of bytes for phrases that only a denial is likely to hold.
//  2. window.go gathers the lines around a hit, and unwrap.go undoes their escaping, borders and wrapping.
//  3. The message families (family.go) read the clean text with one quote-aware cursor.
//  4. context.go, event.go and audit.go add what the surrounding record says.
//
// [Scanner] does this on a stream in bounded memory, and [Collector] folds
// repeats into findings. [Parse] does both for a string. The package opens no
// file and no connection.
package parser

// Parse returns the distinct denials in text.
func Parse(text string) []Finding {
	var found Collector
	scanner := NewScanner(func(d Denial) { found.Add(d) })
	_, _ = scanner.Write([]byte(text)) // Write never fails.
	_ = scanner.Close()                // Close only reports limits, and what was read still stands.
	return found.Findings()
}
