package sqlite

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// reserve is a file that holds disk space back. When the disk fills up it is deleted, which leaves room to
// save the replies that are on their way, to open the store, and to prune it.
type reserve struct {
	mutex   sync.Mutex // is held while the file changes
	checked time.Time  // by the writer
	spent   atomic.Bool
}

const (
	leastReserve = 128 << 10
	// mostReserve is twice what the log holds before a checkpoint.
	mostReserve = 8 << 20
)

func (b *backend) reservePath() string { return filepath.Join(b.folder, "reserve") }

// reserveSize grows with the store, so that a small store takes little.
func (b *backend) reserveSize() int64 {
	return min(leastReserve+sizeOf(b.path)+sizeOf(b.path+"-wal"), mostReserve)
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

// fillReserve keeps as much of the size as the disk has.
func (b *backend) fillReserve(size int64) error {
	file, err := os.OpenFile(b.reservePath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if missing := size - sizeOf(file.Name()); missing < 0 {
		err = file.Truncate(size)
	} else { // not zeros, which some file systems compress to nothing
		_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), missing)
	}
	return errors.Join(err, file.Close())
}

// Committed has the reserve keep up with the store. Only the first commit waits for that, so that no call is made without one.
func (b *backend) Committed() {
	if b.reserve.spent.Load() || time.Since(b.reserve.checked) < 20*time.Millisecond || !b.reserve.mutex.TryLock() {
		return
	}
	grow := func() {
		defer b.reserve.mutex.Unlock()
		if size := b.reserveSize(); size > sizeOf(b.reservePath()) {
			_ = b.fillReserve(size) // if the disk is full, the next write says so
		}
	}
	if b.reserve.checked.IsZero() {
		grow()
	} else {
		go grow()
	}
	b.reserve.checked = time.Now()
}

// SpendReserve reports whether there was one. It empties the log too, which frees more than it takes.
func (b *backend) SpendReserve() bool {
	b.reserve.mutex.Lock()
	defer b.reserve.mutex.Unlock()
	b.reserve.spent.Store(true)
	if os.Remove(b.reservePath()) != nil {
		return false
	}
	_ = b.checkpoint(context.Background()) // the write that follows shows whether there is room
	return true
}

// HasRoom is false from when the reserve was spent until the disk has room for it twice over.
func (b *backend) HasRoom() bool {
	if !b.reserve.spent.Load() {
		return true
	}
	b.reserve.mutex.Lock()
	defer b.reserve.mutex.Unlock()
	size := b.reserveSize()
	var disk syscall.Statfs_t
	if syscall.Statfs(b.folder, &disk) == nil && int64(disk.Bavail)*int64(disk.Bsize) >= 2*size && b.fillReserve(size) == nil { //nolint:unconvert // the types differ by system
		b.reserve.spent.Store(false)
	}
	return !b.reserve.spent.Load()
}
