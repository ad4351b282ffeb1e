// Package textfile walks folders and decodes files, for every reader of logs and manifests.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const (
	gzipMagic = "\x1f\x8b"
	sniffSize = 4096
)

var archives = []struct {
	offset        int
	magic         string
	name, command string
}{
	{0, "PK\x03\x04", "a zip archive", "unzip -p FILE"},
	{0, "\xfd7zXZ\x00", "xz-compressed", "xz -dc FILE"},
	{0, "\x28\xb5\x2f\xfd", "zstd-compressed", "zstd -dc FILE"},
	{4, "1AY&SY", "bzip2-compressed", "bzip2 -dc FILE"},
	{0, "\x04\x22\x4d\x18", "lz4-compressed", "lz4 -dc FILE"},
	{0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive", "7z x -so FILE"},
	{0, "Rar!\x1a\x07", "a RAR archive", "unrar p -inul FILE"},
	{0, "LPKSHHRH", "a systemd journal", "journalctl --file FILE"},
	{257, "ustar\x00", "a tar archive", "tar -xOf FILE"},
	{257, "ustar  \x00", "a tar archive", "tar -xOf FILE"},
}

// Decode returns the UTF-8 text of a file, whether it was saved as gzip, as UTF-16, with a BOM or with CR line ends.
func Decode(r io.Reader) (io.Reader, error) {
	const maxGzipLayers = 4
	text := bufio.NewReaderSize(r, sniffSize)
	for layers := 0; bytes.HasPrefix(sniff(text), []byte(gzipMagic)); layers++ {
		unzipped, err := gzip.NewReader(text)
		if err != nil || layers == maxGzipLayers {
			return nil, errors.Join(errors.New("damaged gzip data"), err)
		}
		text = bufio.NewReaderSize(gzipErrors{unzipped}, sniffSize)
	}
	if err := checkNotArchive(sniff(text)); err != nil {
		return nil, err
	}
	if wide := UTF16In(sniff(text)); wide != nil {
		text = bufio.NewReaderSize(wide.NewDecoder().Reader(text), sniffSize)
	}
	if bom := []byte("\ufeff"); bytes.HasPrefix(sniff(text), bom) {
		_, _ = text.Discard(len(bom)) // These bytes are buffered.
	}
	if head := bytes.TrimSuffix(sniff(text), []byte("\r")); bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n")) {
		return WithLF(text), nil
	}
	return text, nil
}

// sniff returns the bytes at hand. It waits for no more than any format needs, since a pipe may stay open.
func sniff(r *bufio.Reader) []byte {
	const enough = 4
	if head, _ := r.Peek(1); len(head) == 0 {
		return nil
	}
	if head, _ := r.Peek(r.Buffered()); len(head) >= enough || bytes.Contains(head, []byte("\n")) {
		return head
	}
	_, _ = r.Peek(enough) // A short input is sniffed as it is.
	head, _ := r.Peek(r.Buffered())
	return head
}

// IsPacked reports whether a file that starts with head is compressed or an archive.
func IsPacked(head []byte) bool {
	return bytes.HasPrefix(head, []byte(gzipMagic)) || checkNotArchive(head) != nil
}

func checkNotArchive(head []byte) error {
	for _, a := range archives {
		if len(head) > a.offset && bytes.HasPrefix(head[a.offset:], []byte(a.magic)) {
			return fmt.Errorf("this is %s; unpack it first: %s | rbactriage", a.name, a.command)
		}
	}
	return nil
}

// UTF16In recognises UTF-16 by its BOM, or by ASCII text in which every other byte is zero.
func UTF16In(head []byte) encoding.Encoding {
	zeroEvery := func(offset int) bool {
		for i := 0; i+1 < min(len(head), 16); i += 2 {
			if head[i+offset] != 0 || head[i+1-offset] == 0 {
				return false
			}
		}
		return len(head) >= 4
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")) || zeroEvery(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")) || zeroEvery(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// gzipErrors names the cause of a failed read, and repeats it, since sniffing may swallow the first.
type gzipErrors struct{ *gzip.Reader }

func (g gzipErrors) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("damaged gzip data, read up to the damage: %w", err)
	}
	return n, err
}

// WithLF turns CR and CRLF into LF.
func WithLF(r io.Reader) io.Reader { return &lineEnds{Reader: r} }

type lineEnds struct {
	io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	kept := 0
	for _, c := range p[:n] {
		skip := c == '\n' && l.afterCR
		if l.afterCR = c == '\r'; l.afterCR {
			c = '\n'
		}
		if !skip {
			p[kept] = c
			kept++
		}
	}
	return kept, err
}
