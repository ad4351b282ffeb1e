package pods

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// apiObject is a pointer to an API type, such as *corev1.Pod.
type apiObject[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

// listWatch lists with the client that times out, and watches with the one that does not.
func (r *reader) listWatch(resource string, filter func(*metav1.ListOptions)) *cache.ListWatch {
	timed := cache.NewFilteredListWatchFromClient(r.api.CoreV1().RESTClient(), resource, r.Namespace, filter)
	lw := cache.NewFilteredListWatchFromClient(r.streams.CoreV1().RESTClient(), resource, r.Namespace, filter)
	lw.ListWithContextFunc = timed.ListWithContextFunc
	return lw
}

func eachItem[T runtime.Object](ctx context.Context, lw *cache.ListWatch, visit func(T)) error {
	return pager.New(lw.ListWithContext).EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		if item, ok := object.(T); ok {
			visit(item)
		}
		return nil
	})
}

// watch calls changed for every object and every change until ctx ends. The informer re-establishes a lost watch.
func watch[T any, P apiObject[T]](ctx context.Context, r *reader, lw *cache.ListWatch, changed, deleted func(P)) {
	informer := cache.NewSharedIndexInformer(lw, P(new(T)), 0, nil)
	err := informer.SetWatchErrorHandlerWithContext(func(_ context.Context, _ *cache.Reflector, err error) {
		if apierrors.IsForbidden(err) {
			r.sink.Warn(r.refusal(err))
		}
	})
	if err != nil {
		r.fail(ctx, err)
		return
	}
	if _, err := informer.AddEventHandler(handlerFor(changed, deleted)); err != nil {
		r.fail(ctx, err)
		return
	}
	informer.RunWithContext(ctx)
}

func handlerFor[T any, P apiObject[T]](changed, deleted func(P)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { changed(object.(P)) },
		UpdateFunc: func(oldObject, newObject any) {
			before, after := oldObject.(P), newObject.(P)
			// After a lost watch, a new object under an old name arrives as an update.
			if before.GetUID() != after.GetUID() {
				deleted(before)
			}
			changed(after)
		},
		DeleteFunc: func(object any) {
			if unknown, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = unknown.Obj
			}
			if item, ok := object.(P); ok {
				deleted(item)
			}
		},
	}
}
