package pods

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

func (r *podReader) listWatch(resource string, filter func(*metav1.ListOptions)) *cache.ListWatch {
	lw := cache.NewFilteredListWatchFromClient(r.streams.CoreV1().RESTClient(), resource, r.Namespace, filter)
	lw.ListWithContextFunc = cache.NewFilteredListWatchFromClient(r.api.CoreV1().RESTClient(), resource, r.Namespace, filter).ListWithContextFunc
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
func watch[T any, P interface {
	*T
	runtime.Object
}](ctx context.Context, r *podReader, lw *cache.ListWatch, changed, deleted func(P)) {
	informer := cache.NewSharedIndexInformer(lw, P(new(T)), 0, nil)
	err := informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, _ *cache.Reflector, err error) {
		if apierrors.IsForbidden(err) {
			r.sink.Warn(&RefusedError{Err: err, Needs: r.needs()})
		}
	})
	call := func(handle func(P)) func(any) {
		return func(object any) {
			if unknown, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = unknown.Obj
			}
			if item, ok := object.(P); ok {
				handle(item)
			}
		}
	}
	_, addErr := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: call(changed), DeleteFunc: call(deleted),
		UpdateFunc: func(before, after any) {
			// After a lost watch, a new object under an old name arrives as an update.
			if a, b := before.(metav1.Object), after.(metav1.Object); a.GetUID() != b.GetUID() {
				call(deleted)(before)
			}
			call(changed)(after)
		},
	})
	if err = errors.Join(err, addErr); err != nil {
		r.fail(ctx, err)
		return
	}
	informer.RunWithContext(ctx)
}
