package parser_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/parser"
)

const klogHeader = "E0312 10:00:00.000001 1 x.go:1] "

func escalationBy(user string) string {
	return `roles.rbac.authorization.k8s.io "r" is forbidden: user "` + user + `" (groups=["g"]) is attempting to grant RBAC permissions not currently held:`
}

func ruleOn(resource string) string {
	return `{APIGroups:[""], Resources:["` + resource + `"], Verbs:["get"]}`
}

func denialsIn(lines []string, chunk int) []parser.Denial {
	var all []parser.Denial
	scanner := parser.NewScanner(func(d parser.Denial) { all = append(all, d) })
	for block := range slices.Chunk([]byte(strings.Join(lines, "\n")+"\n"), chunk) {
		_, _ = scanner.Write(block) // It never fails.
	}
	_ = scanner.Close() // These logs pass no limit.
	return all
}

// logFormat turns a line of one of its writers into physical lines.
type logFormat struct {
	name    string
	writers int
	// joinsWrapped says that the tag is removed, so that a wrapped message is whole.
	joinsWrapped bool
	store        func(random *rand.Rand, writer int, line string) []string
}

func tagged(format string) func(*rand.Rand, int, string) []string {
	return func(_ *rand.Rand, writer int, line string) []string {
		return []string{fmt.Sprintf(format, writer) + line}
	}
}

func inPieces(envelope func(stream, piece string, isLast bool) string) func(*rand.Rand, int, string) []string {
	return func(random *rand.Rand, writer int, line string) (physical []string) {
		stream := []string{"stdout", "stderr"}[writer]
		for len(line) > 120 && random.IntN(2) == 0 {
			cut := 100 + random.IntN(20)
			physical = append(physical, envelope(stream, line[:cut], false))
			line = line[cut:]
		}
		return append(physical, envelope(stream, line, true))
	}
}

func criLine(stream, piece string, isLast bool) string {
	if isLast {
		return "2026-03-12T09:00:00.000000001Z " + stream + " F " + piece
	}
	return "2026-03-12T09:00:00.000000001Z " + stream + " P " + piece
}

func dockerLine(stream, piece string, isLast bool) string {
	if isLast {
		piece += "\n"
	}
	return `{"log":` + strconv.Quote(piece) + `,"stream":"` + stream + `"}`
}

var logFormats = []logFormat{
	{"prefix", 3, true, tagged("[pod/op-%d/c] ")},
	{"prefix and timestamps", 3, true, tagged("[pod/op/c%d] 2026-03-12T09:00:00.000000001Z ")},
	{"CRI", 2, true, inPieces(criLine)},
	{"Docker", 2, true, inPieces(dockerLine)},
	{"syslog", 3, false, tagged("Mar 12 10:00:00 node k3s[%d]: ")},
	{"compose", 3, false, tagged("op-%d  | ")},
	{"stern", 3, false, tagged("op-6d8f7c9b54-x2x9z c%d ")},
}

// randomLog returns a program's lines, and the number of denials in them.
func randomLog(random *rand.Rand, user string, wraps bool) (lines []string, denials int) {
	for i := range 1 + random.IntN(8) {
		header := []string{"", klogHeader}[random.IntN(2)]
		message := header + strings.NewReplacer("ops", user, "last", fmt.Sprint("s", i)).Replace(denial)
		switch kind := random.IntN(4); {
		case kind == 0:
			lines = append(lines, header+"Reconciled the object")
			continue
		case kind == 1:
			lines = append(lines, header+escalationBy(user))
			for n := range 1 + random.IntN(5) {
				lines = append(lines, ruleOn(fmt.Sprint(user, n, "s")))
			}
		case kind == 2 && wraps:
			cut := len(header) + 30 + random.IntN(len(denial)-30)
			lines = append(lines, message[:cut], message[cut:])
		default:
			lines = append(lines, message)
		}
		denials++
	}
	return lines, denials
}

// interleave mixes logs in bursts. numbers[w][i] is the number that line i of log w gets.
func interleave(random *rand.Rand, logs [][]string) (mixed []string, numbers [][]int) {
	numbers = make([][]int, len(logs))
	for total := len(slices.Concat(logs...)); len(mixed) < total; {
		w := random.IntN(len(logs))
		rest := logs[w][len(numbers[w]):]
		for _, line := range rest[:min(len(rest), 1+random.IntN(3))] {
			mixed = append(mixed, line)
			numbers[w] = append(numbers[w], len(mixed))
		}
	}
	return mixed, numbers
}

func TestInterleavedLogsGiveWhatEachGivesAlone(t *testing.T) {
	for _, format := range logFormats {
		t.Run(format.name, func(t *testing.T) {
			for seed := range uint64(100) {
				checkInterleaving(t, format, seed)
			}
		})
	}
}

func checkInterleaving(t *testing.T, format logFormat, seed uint64) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	logs := make([][]string, format.writers)
	written := 0
	for w := range logs {
		lines, denials := randomLog(random, fmt.Sprint("user", w), format.joinsWrapped)
		written += denials
		for _, line := range lines {
			logs[w] = append(logs[w], format.store(random, w, line)...)
		}
	}
	mixed, numbers := interleave(random, logs)
	var want []parser.Denial
	for w, log := range logs {
		for _, d := range denialsIn(log, 1<<20) {
			d.Line = numbers[w][d.Line-1]
			want = append(want, d)
		}
	}
	if len(want) != written {
		t.Fatalf("seed %d: alone, the logs give %d of %d denials:\n%s", seed, len(want), written, strings.Join(mixed, "\n"))
	}
	byLine := func(a, b parser.Denial) int { return cmp.Compare(a.Line, b.Line) }
	slices.SortStableFunc(want, byLine)

	got := denialsIn(mixed, 1<<20)
	if inPieces := denialsIn(mixed, 1+random.IntN(200)); !reflect.DeepEqual(inPieces, got) {
		t.Fatalf("seed %d: in small writes %+v\nin one %+v", seed, inPieces, got)
	}
	slices.SortStableFunc(got, byLine)
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("seed %d:\n%s\ngot  %+v\nwant %+v", seed, strings.Join(mixed, "\n"), got, want)
	}
}

// summary gives each denial's line and user, and its namespace or the resources of its rules.
func summary(denials []parser.Denial) string {
	var all []string
	for _, d := range denials {
		words := []string{strconv.Itoa(d.Line), d.User}
		if d.Kind == parser.KindRBAC {
			words = append(words, cmp.Or(d.Namespace, "?"))
		}
		for _, rule := range d.Rules {
			words = append(words, rule.Resources...)
		}
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, "; ")
}

func TestWritersAreReadApart(t *testing.T) {
	const a, b = "[pod/a/c] ", "[pod/b/c] "
	head, tail := denial[:len(denial)-3], denial[len(denial)-3:]
	others := func(n int, line string) string { return strings.Repeat(line+"\n", n-1) + line }
	for _, c := range []struct {
		name  string
		lines []string
		want  string
	}{
		{"two pods' rules", []string{a + escalationBy("a"), b + escalationBy("b"), b + ruleOn("pods"), a + ruleOn("secrets")}, "1 a secrets; 2 b pods"},
		{"in the order of the input", []string{a + denial, b + denial, a + denial}, "1 ops app; 2 ops app; 3 ops app"},
		{"wrapped by a terminal", []string{a + "x", escalationBy("a"), b + "x", ruleOn("secrets"), a + ruleOn("pods")}, "2 a pods"},
		{"wrapped around a burst", []string{a + klogHeader + head, others(200, b+"x"), a + tail}, "1 ops app"},
		{"too far apart", []string{a + head, others(600, b+"x"), a + tail}, "1 ops ?"},
		{"a piece ahead", []string{criLine("stderr", head, false), criLine("stdout", "ok", true), criLine("stderr", tail, true)}, "1 ops app"},
		{"a piece behind", []string{criLine("stderr", denial[:3], false), criLine("stdout", "ok", false), criLine("stderr", denial[3:], true)}, "1 ops app"},
		{"a piece out of reach", []string{criLine("stderr", strings.ReplaceAll(head, `"`, ""), false), others(600, criLine("stdout", "ok", true))}, "1 ops ?"},
		{"a tag after none", []string{escalationBy("a"), b + ruleOn("secrets")}, "1 a"},
		{"an unknown header, the same", []string{"shop op c 09:00:01 " + escalationBy("a"), "shop op c 09:00:02 " + ruleOn("pods")}, "1 a pods"},
		{"an unknown header, another's", []string{"shop op c " + escalationBy("a"), "shop argo c " + ruleOn("secrets")}, "1 a"},
		{"syslog without a pid", []string{"Mar 12 10:00:00 n1 k3s: " + escalationBy("a"), "Mar 12 10:00:00 n2 k3s: " + ruleOn("secrets")}, "1 a"},
	} {
		for _, chunk := range []int{61, 1 << 20} {
			if got := summary(denialsIn(c.lines, chunk)); got != c.want {
				t.Errorf("%s, in writes of %d bytes: got %q, want %q", c.name, chunk, got, c.want)
			}
		}
	}
}

func TestOutlinesKeepToTheirWriter(t *testing.T) {
	var lines []string
	for _, row := range []string{"involvedObject:", "  kind: Job", "  name: POD", `message: 'pods "p" is forbidden: POD is odd'`, "---"} {
		for _, pod := range []string{"a", "b"} {
			lines = append(lines, "[pod/"+pod+"/c] "+strings.ReplaceAll(row, "POD", pod))
		}
	}
	got := denialsIn(lines, 7)
	if len(got) != 2 || got[0].About.Name != "a" || got[1].About.Name != "b" {
		t.Errorf("got %+v", got)
	}
}

func TestSilentWriterHoldsUpNoOther(t *testing.T) {
	var got []parser.Denial
	scanner := parser.NewScanner(func(d parser.Denial) { got = append(got, d) })
	for _, step := range []struct{ write, want string }{
		{"[pod/a/c] " + escalationBy("a"), ""},
		{"[pod/b/c] " + denial, "2 ops app"},
		{"[pod/b/c] " + denial, "2 ops app; 3 ops app"},
		{"[pod/a/c] " + ruleOn("pods"), "2 ops app; 3 ops app; 1 a pods"},
	} {
		fmt.Fprintln(scanner, step.write)
		scanner.Flush()
		if summary(got) != step.want {
			t.Fatalf("after %q: got %q, want %q", step.write, summary(got), step.want)
		}
	}
}

func TestLongInterleavedLogIsCountedExactly(t *testing.T) {
	var lines []string
	for i := range 3000 {
		pod := fmt.Sprintf("[pod/p%d/c] ", i%40)
		lines = append(lines, pod+klogHeader+denial, "[pod/e/c] "+escalationBy("e"), pod+"fine", "[pod/e/c] "+ruleOn("pods"))
	}
	whole := denialsIn(lines, 1<<20)
	if len(whole) != 6000 || !reflect.DeepEqual(denialsIn(lines, 5000), whole) {
		t.Errorf("one write gives %d denials, want 6000 and the same in small writes", len(whole))
	}
}
