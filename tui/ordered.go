package tui

// ordered gathers values under keys, each once and in the order first seen.
type ordered[K comparable] struct {
	keys   []K
	values map[K][]string
	seen   map[keyed[K]]bool
}

type keyed[K comparable] struct {
	key   K
	value string
}

func (o *ordered[K]) has(key K, value string) bool { return o.seen[keyed[K]{key, value}] }

func (o *ordered[K]) add(key K, value string) {
	if o.seen == nil {
		o.values, o.seen = map[K][]string{}, map[keyed[K]]bool{}
	}
	if o.has(key, value) {
		return
	}
	if o.values[key] == nil {
		o.keys = append(o.keys, key)
	}
	o.seen[keyed[K]{key, value}] = true
	o.values[key] = append(o.values[key], value)
}

// distinct keeps the first of each text.
func distinct(texts []string) []string {
	var all ordered[string]
	for _, text := range texts {
		all.add(text, text)
	}
	return all.keys
}
