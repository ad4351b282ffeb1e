package pods

import "k8s.io/apimachinery/pkg/types"

// mirror is a reflector's store that reports each change. It goes by UID, so a new object under an old name is a new one.
type mirror[T any, P apiObject[T]] struct {
	changed, deleted func(P)
	objects          map[types.UID]P
}

func (m *mirror[T, P]) Add(object any) error { return m.Update(object) }

func (m *mirror[T, P]) Update(object any) error {
	item := object.(P)
	m.objects[item.GetUID()] = item
	m.changed(item)
	return nil
}

func (m *mirror[T, P]) Delete(object any) error {
	item := object.(P)
	delete(m.objects, item.GetUID())
	m.deleted(item)
	return nil
}

// Replace takes a whole list, which comes first and after every lost watch.
func (m *mirror[T, P]) Replace(list []any, _ string) error {
	before := m.objects
	m.objects = make(map[types.UID]P, len(list))
	for _, object := range list {
		item := object.(P)
		m.objects[item.GetUID()] = item
	}
	for uid, item := range before {
		if m.objects[uid] == nil {
			m.deleted(item)
		}
	}
	for _, object := range list {
		m.changed(object.(P))
	}
	return nil
}

func (*mirror[T, P]) Resync() error { return nil }
