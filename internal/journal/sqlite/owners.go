package sqlite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// owners tells live processes from dead ones on one machine. Each holds a lock on a file of its
// own, which the system frees however the process ends, so a takeover never has to wait.
type owners struct {
	folder string

	mutex sync.Mutex
	mark  string
	lock  *flock.Flock
}

func (o *owners) Owner(context.Context) (string, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.lock != nil {
		return o.mark, nil
	}
	mark := rand.Text()[:16]
	lock := flock.New(filepath.Join(o.folder, mark))
	err := os.MkdirAll(o.folder, 0o700)
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return "", fmt.Errorf("the store's folder must be writable: %w", err)
	}
	o.mark, o.lock = mark, lock
	return mark, nil
}

func (o *owners) Alive(_ context.Context, owner string) (bool, error) {
	o.mutex.Lock()
	own := owner == o.mark
	o.mutex.Unlock()
	if own {
		return false, nil
	}
	lock := flock.New(filepath.Join(o.folder, filepath.Base(owner)), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if free {
		_ = os.Remove(lock.Path()) // only tidiness
	}
	return !free, err
}

func (o *owners) leave() error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.lock == nil {
		return nil
	}
	_ = os.Remove(o.lock.Path()) // the lock is what counts
	return o.lock.Close()
}
