package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// cost is what one run took, and how many lines it printed.
type cost struct {
	seconds        float64
	peakMiB, lines int
}

// feeding is how a log reaches the program.
type feeding int

const (
	fromFile feeding = iota
	piped
	trickling
)

// costOf runs the binary under GNU time, because a child of this process would be charged this process's memory.
func (g growth) costOf(log string, feed feeding, flags ...string) (cost, error) {
	text, err := os.ReadFile(log)
	if err != nil {
		return cost{}, err
	}
	report := filepath.Join(g.dir, "cost")
	cmd := exec.CommandContext(context.Background(), "time", append([]string{"-f", "%U %S %M", "-o", report, g.binary}, flags...)...)
	switch feed {
	case fromFile:
		cmd.Args = append(cmd.Args, log)
	case piped:
		cmd.Stdin = bytes.NewReader(text)
	case trickling:
		cmd.Stdin = &trickle{text}
	}
	var lines lineCounter
	cmd.Stdout = &lines
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%v under GNU time: %w", flags, err)
	}
	figures, err := os.ReadFile(report)
	if err != nil {
		return cost{}, err
	}
	var user, system float64
	var kib int
	_, err = fmt.Sscan(string(figures), &user, &system, &kib)
	return cost{seconds: user + system, peakMiB: kib / 1024, lines: int(lines)}, err
}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// trickle gives about 300 denials a second.
type trickle struct{ rest []byte }

func (t *trickle) Read(into []byte) (int, error) {
	const piece, pause = 1200, 20 * time.Millisecond
	if len(t.rest) == 0 {
		return 0, io.EOF
	}
	time.Sleep(pause)
	n := copy(into, t.rest[:min(piece, len(t.rest))])
	t.rest = t.rest[n:]
	return n, nil
}
