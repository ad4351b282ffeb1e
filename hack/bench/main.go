// Command bench times a built rbactriage beside grep and ripgrep on generated logs, and prints ratios. Run it with `make bench`.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbactriage/rbactriage/suggest"
)

const megabyte = 1_000_000

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: bench BINARY")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(binary string) error {
	dir, err := os.MkdirTemp("", "rbactriage-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := bench{binary: binary, log: filepath.Join(dir, "log")}
	fmt.Println("| Work | MB/s | Time / grep's | Time / ripgrep's | Peak MiB |\n|---|---|---|---|---|")
	for _, w := range []workload{
		{"100 MB of klog", 100 * megabyte, 600, klogLine},
		{"1 GB of klog", 1000 * megabyte, 600, klogLine},
		{"1 GB of audit log", 1000 * megabyte, 600, auditLine},
		{"200 MB of klog, all denials", 200 * megabyte, 1, klogLine},
		{"100 MB of audit log, all denials", 100 * megabyte, 1, auditLine},
	} {
		if err := b.measure(w); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	var startups []time.Duration
	for range 101 {
		took, _, err := timed(binary, "-e", `pods is forbidden: User "amy" cannot list resource "pods" in API group "" at the cluster scope`)
		if startups = append(startups, took); err != nil {
			return err
		}
	}
	fmt.Printf("\nOne pasted error, start to exit: %.1f ms\n", median(startups).Seconds()*1000)
	return nil
}

type bench struct{ binary, log string }

func (b bench) measure(w workload) error {
	denials, err := w.generate(b.log)
	if err != nil {
		return err
	}
	peak, err := b.check(denials)
	if err != nil {
		return err
	}
	rows := []struct{ name, form string }{{w.name, `%s "$1"`}}
	if w.size == 1000*megabyte {
		rows = append(rows, struct{ name, form string }{w.name + ", piped", `cat "$1" | %s`})
	}
	for _, row := range rows {
		programs := []string{`"$0" -o json`, "LC_ALL=C grep -c -i forbidden", "rg -c -i forbidden"}
		times := make([][]time.Duration, len(programs))
		// The programs take turns, so that a busy moment slows them alike.
		for range 3 {
			for i, program := range programs {
				took, _, err := timed("sh", "-c", fmt.Sprintf(row.form, program), b.binary, b.log)
				if times[i] = append(times[i], took); err != nil {
					return fmt.Errorf("%s: %w", program, err)
				}
			}
		}
		ours := median(times[0]).Seconds()
		fmt.Printf("| %s | %.0f | %.2f | %.2f | %s |\n", row.name, float64(w.size)/megabyte/ours, ours/median(times[1]).Seconds(), ours/median(times[2]).Seconds(), peak)
		peak = ""
	}
	return nil
}

// check runs the binary once, compares its counts with the log's, and returns its peak memory where GNU time can tell it.
func (b bench) check(denials int) (peak string, err error) {
	command, report := []string{b.binary, "-o", "json", b.log}, b.log+".peak"
	// A child of this process would be charged this process's memory, so time starts it.
	if _, _, err := timed("time", "-f", "%M", "true"); err == nil {
		command = append([]string{"time", "-f", "%M", "-o", report}, command...)
	}
	_, out, err := timed(command...)
	if err != nil {
		return "", err
	}
	var plan suggest.Plan
	if err := json.Unmarshal(out, &plan); err != nil {
		return "", err
	}
	counted := 0
	for _, f := range plan.Findings {
		counted += f.Count
	}
	if counted != denials {
		return "", fmt.Errorf("it counted %d denials of %d", counted, denials)
	}
	text, _ := os.ReadFile(report) // Without GNU time there is none.
	if kib, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return strconv.Itoa(kib / 1024), nil
	}
	return "needs GNU time", nil
}

// timed keeps the output, because grep stops at the first match if that goes to /dev/null.
func timed(command ...string) (time.Duration, []byte, error) {
	var out bytes.Buffer
	cmd := exec.CommandContext(context.Background(), command[0], command[1:]...)
	cmd.Stdout = &out
	start := time.Now()
	err := cmd.Run()
	return time.Since(start), out.Bytes(), err
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
