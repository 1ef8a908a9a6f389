package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/baton/baton/internal/journal"
)

// Prune deletes the runs that were over before a time, gives their disk space back and returns how
// many they were. Unfinished runs stay, and so does all of a batch that has one. A batch's cap stays too.
func (e *Engine) Prune(ctx context.Context, before time.Time) (int, error) {
	batches, err := e.store.Batches(ctx, math.MaxInt32)
	if err != nil {
		return 0, err
	}
	// Several stores may share the folder of changes, so only what was this one's is deleted there.
	files, own := e.filesOf(e.dir), map[string]bool{}
	isStored := func(key string) (bool, error) {
		id, _, _ := strings.Cut(key, "@")
		_, err := e.store.Run(ctx, id)
		if errors.Is(err, ErrNotFound) {
			return false, nil
		}
		return true, err
	}
	if err := files.Prune(ctx, func(key string) (_ bool, err error) {
		own[key], err = isStored(key)
		return true, err
	}); err != nil {
		return 0, err
	}
	deleted, err := e.store.Prune(ctx, before)
	err = errors.Join(err, files.Prune(ctx, func(key string) (bool, error) {
		if !own[key] && e.path == "" {
			return true, nil
		}
		return isStored(key)
	}))
	for _, batch := range batches {
		err = errors.Join(err, e.keepCap(context.WithoutCancel(ctx), batch))
	}
	return deleted, err
}

// keepCap stores a pruned batch again, with only its cap and the names by which it is found.
func (e *Engine) keepCap(ctx context.Context, batch journal.Batch) error {
	var kept journal.LastingNotes
	_ = json.Unmarshal(batch.Notes, &kept) // damaged notes hold no cap
	if kept.MaxCost == 0 {
		return nil
	}
	if _, err := e.store.Batch(ctx, batch.ID); !errors.Is(err, ErrNotFound) {
		return err
	}
	batch, err := e.store.ClaimBatch(ctx, batch)
	if err != nil {
		return err
	}
	batch.Notes, _ = json.Marshal(kept) // texts and numbers always encode
	return e.store.ReleaseBatch(batch)
}
