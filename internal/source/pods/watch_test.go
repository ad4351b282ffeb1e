package pods

import (
	"context"
	"errors"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/rbactriage/rbactriage/internal/source/sourcetest"
)

// watchThroughOutage watches, on a fake clock, a server that goes down after its first list, and comes back with one pod replaced.
func watchThroughOutage(t *testing.T, outage, runFor time.Duration) (seen map[string]time.Duration, end watchState) {
	t.Helper()
	began := time.Now()
	isDown := func() bool { return time.Since(began) < outage }
	listOf := func(pod corev1.Pod) *corev1.PodList { return &corev1.PodList{Items: []corev1.Pod{pod}} }
	lists := 0
	server := &cache.ListWatch{
		ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
			lists++
			if lists == 1 {
				return listOf(corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", UID: "old"}}), nil
			}
			return listOf(corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", UID: "new"}}), nil
		},
		WatchFuncWithContext: func(context.Context, metav1.ListOptions) (apiwatch.Interface, error) {
			switch {
			case isDown():
				return nil, syscall.ECONNREFUSED
			case lists == 1:
				return nil, errors.New("too old resource version")
			}
			return apiwatch.NewFake(), nil
		},
	}
	ctx, cancel := context.WithTimeout(t.Context(), runFor)
	defer cancel()
	seen = map[string]time.Duration{}
	note := func(what string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { seen[what+" "+string(pod.UID)] = time.Since(began) }
	}
	end = watch(ctx, &reader{sink: &sourcetest.Recorder{}}, "pods", server, note("saw"), note("lost"))
	return seen, end
}

func TestAWatchIsBackSoonAfterAnyOutage(t *testing.T) {
	for _, outage := range []time.Duration{20 * time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			seen, end := watchThroughOutage(t, outage, outage+5*time.Second)
			if seen["saw new"] < outage || seen["lost old"] < outage || end.failure != nil {
				t.Errorf("5 s after an outage of %s: saw %v, and ended with %v", outage, seen, end.failure)
			}
		})
	}
}

func TestAWatchThatEndsInAnOutageSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, end := watchThroughOutage(t, time.Hour, time.Minute)
		if !end.listed || !errors.Is(end.failure, syscall.ECONNREFUSED) {
			t.Errorf("got %+v", end)
		}
	})
}
