package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const idleFiles = 5000

func (g growth) idleFollowing() (result, error) {
	const folder = "logs"
	if err := os.Mkdir(filepath.Join(g.dir, folder), 0o700); err != nil {
		return result{}, err
	}
	var paths []string
	for n := range idleFiles {
		text := "started\n"
		if n == idleFiles-1 {
			text = distinctDenialsOf(1, 1) // Its finding shows that the first pass has come to the end.
		}
		path, err := g.write(filepath.Join(folder, fmt.Sprintf("%04d.log", n)), text)
		if err != nil {
			return result{}, err
		}
		paths = append(paths, path)
	}
	named, err := g.idlePercent(paths...)
	if err != nil {
		return result{}, err
	}
	asFolder, err := g.idlePercent(filepath.Join(g.dir, folder))
	figures := fmt.Sprintf("%.1f%% of a core; as a folder, %.1f%%", named, asFolder)
	return result{figures, named <= max(6, 1.25*asFolder)}, err
}

// idlePercent gives the share of a core that following takes once all has been read.
func (g growth) idlePercent(paths ...string) (float64, error) {
	const settling, window = 3 * time.Second, 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, g.binary, append([]string{"-f", "-o", "jsonl"}, paths...)...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer func() {
		cancel()
		_ = cmd.Wait() // It was killed.
	}()
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		return 0, errors.New("it did not finish its first pass")
	}
	time.Sleep(settling)
	before, err := cpuTimeOf(cmd.Process.Pid)
	if err != nil {
		return 0, err
	}
	time.Sleep(window)
	after, err := cpuTimeOf(cmd.Process.Pid)
	return 100 * float64(after-before) / float64(window), errors.Join(err, ctx.Err())
}

// cpuTimeOf needs Linux.
func cpuTimeOf(pid int) (time.Duration, error) {
	// These count from the field after the program's name, which may hold spaces.
	const userField, systemField, tick = 11, 12, 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	text := string(stat)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	user, userErr := strconv.Atoi(fields[userField])
	system, systemErr := strconv.Atoi(fields[systemField])
	return time.Duration(user+system) * tick, errors.Join(userErr, systemErr)
}
