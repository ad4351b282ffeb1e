package frame

import "testing"

func TestTagOf(t *testing.T) {
	for line, want := range map[string]string{
		"2026-03-12T09:00:00Z stderr P a":                   "stderr",
		`{"log":"\"stream\":\"stderr\"","stream":"stdout"}`: "out",
		"[pod/op-0/manager] a":                              "[pod/op-0/manager]",
		"Mar 12 10:00:00 node-1 kubelet[812]: a":            "node-1 kubelet[812]:",
		"Mar  2 10:00:00 node-1 kubelet[812]: a":            "node-1 kubelet[812]:",
		"2026-03-12T10:00:00+0000 node-1 k3s[7]: a":         "node-1 k3s[7]:",
		"op-1  | a":                                "op-1",
		"op-6d8f7c9b54-x2x9z manager a":            "op-6d8f7c9b54-x2x9z manager",
		"db-0 postgres a":                          "db-0 postgres",
		"db-0 in StatefulSet db failed":            "",
		"kube-proxy stopped working":               "",
		"2026-03-12T10:00:00Z ERROR controller: a": "",
		"E0312 10:00:00.000001 1 x.go:1] a":        "",
		"Mar 12 10:00:00":                          "",
		"[pod/cut":                                 "",
		"":                                         "",
	} {
		if got := string(tagOf([]byte(line)).writer); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
