//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// kubelet stands in for a node: it serves container logs to the API server, and nothing else.
type kubelet struct {
	*httptest.Server
	node string

	mu sync.Mutex
	// runs holds, by POD/CONTAINER, the log of each run of the container.
	runs map[string][]*containerRun
	// cuts rises to end every open stream, the way a killed kubelet does.
	cuts int
	// faults answer in place of the log, by POD/CONTAINER, and faultsServed counts their answers.
	faults       map[string]http.HandlerFunc
	faultsServed map[string]int
}

type containerRun struct {
	lines []logLine
	// rotated counts the lines dropped from the start.
	rotated int
}

type logLine struct {
	at   time.Time
	text string
}

func newKubelet(t testing.TB) *kubelet {
	t.Helper()
	k := &kubelet{runs: map[string][]*containerRun{}, faults: map[string]http.HandlerFunc{}, faultsServed: map[string]int{}}
	k.Server = httptest.NewTLSServer(http.HandlerFunc(k.serve))
	t.Cleanup(func() {
		k.cut()
		k.Close()
	})
	node, err := cluster.Admin.CoreV1().Nodes().Create(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "node-"},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(k.Listener.Addr().(*net.TCPAddr).Port)}},
		},
	}, create)
	must(t, err)
	k.node = node.Name
	return k
}

// addPod creates a pod labelled app=op, with the init container "init" if asked, and the container "main".
func (k *kubelet) addPod(t testing.TB, a account, name string, withInit bool) {
	t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": "op"}},
		Spec:       corev1.PodSpec{NodeName: k.node, ServiceAccountName: a.name, Containers: []corev1.Container{{Name: "main", Image: "x"}}},
	}
	if k.restart(name + "/main"); withInit {
		pod.Spec.InitContainers = []corev1.Container{{Name: "init", Image: "x"}}
		k.restart(name + "/init")
	}
	must(t, errorOf(cluster.Admin.CoreV1().Pods(a.namespace).Create(t.Context(), pod, create)))
}

func (k *kubelet) restart(container string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.runs[container] = append(k.runs[container], &containerRun{})
}

func (k *kubelet) cut() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.cuts++
}

// fail has fault answer new requests for a log. A nil fault mends it.
func (k *kubelet) fail(container string, fault http.HandlerFunc) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.faults[container] = fault
	k.faultsServed[container] = 0
}

func (k *kubelet) awaitFaults(t testing.TB, container string, want int) {
	t.Helper()
	eventually(t, "requests for "+container, func() error {
		k.mu.Lock()
		defer k.mu.Unlock()
		if got := k.faultsServed[container]; got < want {
			return fmt.Errorf("got %d, want %d", got, want)
		}
		return nil
	})
}

// rotate starts a new log file, which is the only one that a kubelet serves.
func (k *kubelet) rotate(container string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	run := k.runs[container][len(k.runs[container])-1]
	run.rotated += len(run.lines)
	run.lines = nil
}

// write logs a line several times, all with one timestamp.
func (k *kubelet) write(container, text string, times int) {
	const kept = 2000
	k.mu.Lock()
	defer k.mu.Unlock()
	run, now := k.runs[container][len(k.runs[container])-1], time.Now()
	for range times {
		run.lines = append(run.lines, logLine{now, strings.TrimSuffix(text, "\n")})
	}
	if drop := len(run.lines) - kept; drop > 0 {
		run.lines, run.rotated = run.lines[drop:], run.rotated+drop
	}
}

func (k *kubelet) serve(w http.ResponseWriter, r *http.Request) {
	query, container := r.URL.Query(), path.Base(path.Dir(r.URL.Path))+"/"+path.Base(r.URL.Path)
	since, _ := time.Parse(time.RFC3339, query.Get("sinceTime")) // Without it, the zero time takes all.
	k.mu.Lock()
	if fault := k.faults[container]; fault != nil {
		k.faultsServed[container]++
		k.mu.Unlock()
		fault(w, r)
		return
	}
	index, cuts, next := len(k.runs[container])-1, k.cuts, 0
	if query.Get("previous") == "true" {
		index--
	}
	if index < 0 {
		k.mu.Unlock()
		http.Error(w, "previous terminated container not found", http.StatusBadRequest)
		return
	}
	run := k.runs[container][index]
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		next = run.rotated + len(run.lines) - tail
	}
	k.mu.Unlock()
	for r.Context().Err() == nil {
		k.mu.Lock()
		lines, wasCut, exited := run.lines[max(0, next-run.rotated):], k.cuts != cuts, index < len(k.runs[container])-1
		next = run.rotated + len(run.lines)
		k.mu.Unlock()
		for _, line := range lines {
			if text := line.at.UTC().Format(time.RFC3339Nano) + " " + line.text + "\n"; wasCut {
				fmt.Fprint(w, text[:len(text)-3])
				break
			} else if !line.at.Before(since) {
				fmt.Fprint(w, text)
			}
		}
		if w.(http.Flusher).Flush(); wasCut || exited || query.Get("follow") != "true" {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}
