//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// newEchoPod creates the pod "web", in which every command and every port sends back what it gets.
// Its node speaks only SPDY, into which the API server translates a websocket.
func newEchoPod(t *testing.T, namespace string) {
	t.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("/exec/", serveEchoExec)
	routes.HandleFunc("/portForward/", serveEchoPort)
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)
	must(t, errorOf(cluster.Admin.CoreV1().Nodes().Create(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(server.Listener.Addr().(*net.TCPAddr).Port)}},
		},
	}, create)))
	pods := cluster.Admin.CoreV1().Pods(namespace)
	pod, err := pods.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{NodeName: namespace, Containers: []corev1.Container{{Name: "main", Image: "web"}}},
	}, create)
	must(t, err)
	pod.Status.Phase = corev1.PodRunning
	must(t, errorOf(pods.UpdateStatus(t.Context(), pod, metav1.UpdateOptions{})))
}

// serveStreams upgrades a request, and calls serve with its first count streams, by type.
func serveStreams(w http.ResponseWriter, r *http.Request, protocol string, count int, serve func(map[string]httpstream.Stream)) {
	if _, err := httpstream.Handshake(r, w, []string{protocol}); err != nil {
		return
	}
	opened := make(chan httpstream.Stream, count)
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			opened <- stream
		}()
		return nil
	})
	if connection == nil {
		return
	}
	defer connection.Close()
	streams := map[string]httpstream.Stream{}
	for len(streams) < count {
		select {
		case stream := <-opened:
			streams[stream.Headers().Get(corev1.StreamType)] = stream
		case <-connection.CloseChan():
			return
		}
	}
	serve(streams)
	for _, stream := range streams {
		_ = stream.Close() // The client may have gone.
	}
	<-connection.CloseChan()
}

func serveEchoExec(w http.ResponseWriter, r *http.Request) {
	serveStreams(w, r, "v4.channel.k8s.io", 4, func(streams map[string]httpstream.Stream) {
		if _, err := io.Copy(streams[corev1.StreamTypeStdout], streams[corev1.StreamTypeStdin]); err == nil {
			fmt.Fprint(streams[corev1.StreamTypeError], `{"status": "Success"}`)
		}
	})
}

func serveEchoPort(w http.ResponseWriter, r *http.Request) {
	serveStreams(w, r, "portforward.k8s.io", 2, func(streams map[string]httpstream.Stream) {
		data := streams[corev1.StreamTypeData]
		_, _ = io.Copy(data, data) // The test notices a missing echo.
	})
}

var upgrades = []struct{ name, websockets, since string }{{"websocket", "true", "1.31"}, {"spdy", "false", "1.0"}}

// requireUpgrade reads kubectl's verbose log, since kubectl falls back to SPDY, which is a POST, if a websocket fails.
func requireUpgrade(t *testing.T, log, want string) {
	t.Helper()
	got := "websocket"
	if strings.Contains(log, "POST") {
		got = "spdy"
	}
	if got != want {
		t.Errorf("it streamed by %s, want %s:\n%s", got, want, log)
	}
}

func TestRecordExec(t *testing.T) {
	t.Parallel()
	for _, upgrade := range upgrades {
		t.Run(upgrade.name, func(t *testing.T) {
			t.Parallel()
			needsKubernetes(t, upgrade.since, upgrade.name)
			a := newAccount(t, "record-exec-"+upgrade.name, "debugger")
			newEchoPod(t, a.namespace)
			command := append([]string{"env", "KUBECTL_REMOTE_COMMAND_WEBSOCKETS=" + upgrade.websockets}, a.kubectl("exec", "-v=6", "-i", "web", "--", "cat")...)
			recorded := runIn(t, "", "there and back\n", a.recordCommand(command)...)
			recorded.expect(t, 0, "there and back")
			requireUpgrade(t, recorded.stderr, upgrade.name)

			a.adopt(t, recorded.stdout)
			requireText(t, runIn(t, "", "once more\n", a.withOwnToken(command)...).ok(t), "once more")
			a.requireNoDenial(t)
		})
	}
}

var forwardedAddress = regexp.MustCompile(`Forwarding from (\S+) ->`)

func requireEcho(t *testing.T, kubectlOutput *output) {
	t.Helper()
	awaitText(t, kubectlOutput, "-> 80")
	connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", forwardedAddress.FindStringSubmatch(kubectlOutput.String())[1])
	must(t, err)
	defer connection.Close()
	must(t, connection.SetDeadline(time.Now().Add(time.Minute)), errorOf(fmt.Fprintln(connection, "there and back")))
	echo, err := bufio.NewReader(connection).ReadString('\n')
	must(t, err)
	requireText(t, echo, "there and back")
}

func TestRecordPortForward(t *testing.T) {
	t.Parallel()
	for _, upgrade := range upgrades {
		t.Run(upgrade.name, func(t *testing.T) {
			t.Parallel()
			needsKubernetes(t, upgrade.since, upgrade.name)
			a := newAccount(t, "record-forward-"+upgrade.name, "debugger")
			newEchoPod(t, a.namespace)
			env := []string{"KUBECTL_PORT_FORWARD_WEBSOCKETS=" + upgrade.websockets}
			command := a.kubectl("port-forward", "-v=6", "--address=127.0.0.1", "web", ":80")
			recording := startRecording(t, env, a.recordCommand(command))
			requireEcho(t, &recording.stderr)
			requireUpgrade(t, recording.stderr.String(), upgrade.name)

			a.adopt(t, recording.interrupt(t).ok(t))
			own := start(t, env, a.withOwnToken(command)...)
			requireEcho(t, &own.stdout)
			own.interrupt(t)
			a.requireNoDenial(t)
		})
	}
}
