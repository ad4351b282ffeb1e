// Package parser finds Kubernetes denials in logs, events, audit entries and pasted text.
//
// [Scanner] reads a stream in bounded memory, and [Collector] folds repeats into
// findings. [Parse] does both for a string. The package opens no file and no connection.
//
// # Layers
//
// Almost every byte is touched only by the first:
//
//  1. internal/clue searches blocks of bytes for phrases that only a denial is
//     likely to hold. clues.go gives it those of the families.
//  2. internal/frame gathers the record around a hit, out of partial lines,
//     envelopes, exports and YAML, and hands it to reader.go.
//  3. internal/logtext undoes the record's escaping, borders and wrapping.
//  4. matcher.go runs the families whose clues are in the text. Each
//     family_*.go reads one form of message with logtext's cursor, and
//     detail_*.go reads the values in its reason.
//  5. context_*.go add what the rest of the record says: the caller, the object
//     at hand, an audit entry's request.
//
// [Scanner.OnSymptom] also reports lines that show trouble and no denial, such as a
// cache that never syncs. They share the first layer, and symptom_table.go lists them.
//
// An audit entry that is whole skips the third layer: audit_json.go reads it in one pass,
// for its denials and for [Scanner.OnAuditEntry], and only the server's message is matched.
//
// To add a form of message, write one family_*.go and list it in family.go.
package parser
