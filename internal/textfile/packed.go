package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// maxGzipLayers stops a file that unpacks to itself.
const maxGzipLayers = 4

// archive is a format that is not read, and the command that unpacks it.
type archive struct {
	offset        int
	magic         string
	name, command string
}

var archives = []archive{
	{magic: "PK\x03\x04", name: "a zip archive", command: "unzip -p FILE"},
	{magic: "\xfd7zXZ\x00", name: "xz-compressed", command: "xz -dc FILE"},
	{magic: "\x28\xb5\x2f\xfd", name: "zstd-compressed", command: "zstd -dc FILE"},
	{offset: 4, magic: "1AY&SY", name: "bzip2-compressed", command: "bzip2 -dc FILE"},
	{magic: "\x04\x22\x4d\x18", name: "lz4-compressed", command: "lz4 -dc FILE"},
	{magic: "7z\xbc\xaf\x27\x1c", name: "a 7-Zip archive", command: "7z x -so FILE"},
	{magic: "Rar!\x1a\x07", name: "a RAR archive", command: "unrar p -inul FILE"},
	{magic: "LPKSHHRH", name: "a systemd journal", command: "journalctl --file FILE"},
	{offset: 257, magic: "ustar\x00", name: "a tar archive", command: "tar -xOf FILE"},
	{offset: 257, magic: "ustar  \x00", name: "a tar archive", command: "tar -xOf FILE"},
}

// IsPacked reports whether a file is compressed or an archive, so that it cannot be decoded piece by piece.
func IsPacked(file io.ReaderAt) bool {
	const tarHeaderSize = 512
	head := make([]byte, tarHeaderSize)
	size, _ := file.ReadAt(head, 0) // A short file gives a short head.
	head = head[:size]
	return isGzip(head) || checkNotArchive(head) != nil
}

// unpack takes off any layers of gzip, and refuses other packed formats.
func unpack(r io.Reader) (*bufio.Reader, error) {
	content := bufio.NewReaderSize(r, maxHead)
	for layers := 0; ; layers++ {
		head := peekHead(content)
		if !isGzip(head) {
			return content, checkNotArchive(head)
		}
		unzipped, err := gzip.NewReader(content)
		if err != nil || layers == maxGzipLayers {
			return nil, errors.Join(errors.New("damaged gzip data"), err)
		}
		content = bufio.NewReaderSize(gzipErrors{unzipped}, maxHead)
	}
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b")) }

func checkNotArchive(head []byte) error {
	for _, a := range archives {
		if len(head) > a.offset && bytes.HasPrefix(head[a.offset:], []byte(a.magic)) {
			return fmt.Errorf("this is %s; unpack it first: %s | rbactriage", a.name, a.command)
		}
	}
	return nil
}

// gzipErrors names the cause of a failed read.
type gzipErrors struct{ *gzip.Reader }

func (g gzipErrors) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("damaged gzip data, read up to the damage: %w", err)
	}
	return n, err
}
