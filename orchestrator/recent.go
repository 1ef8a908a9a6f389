package orchestrator

import (
	"slices"
	"sync"
)

// recent is a small cache that forgets its oldest entry.
type recent[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]V
	order  [16]K
	next   int
}

func (r *recent[K, V]) get(key K) (V, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	value, ok := r.values[key]
	return value, ok
}

// take is get for a value that only one user may have.
func (r *recent[K, V]) take(key K) (V, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	value, ok := r.values[key]
	delete(r.values, key)
	return value, ok
}

func (r *recent[K, V]) put(key K, value V) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.values == nil {
		r.values = map[K]V{}
	}
	if !slices.Contains(r.order[:], key) {
		delete(r.values, r.order[r.next])
		r.order[r.next], r.next = key, (r.next+1)%len(r.order)
	}
	r.values[key] = value
}
