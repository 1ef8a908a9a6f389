package cluster

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/presets"
)

// keyMemory is how long a call's outcome is taken to say whether this worker's key is good.
const keyMemory = time.Minute

// refusals are the workers, by their marks, whose key a model has refused. Its JSON is a stored format.
type refusals map[string]bool

// keyring lets a worker whose own key is refused stand aside, while another's may be good.
type keyring struct {
	db   *postgres.DB
	last sync.Map // of keyOutcome, by the model's key
}

type keyOutcome struct {
	refusal presets.Fault // empty after a success
	at      time.Time
}

func keyOf(m config.Model) postgres.Key { return modelKey(m) + "/refusals" }

func (k *keyring) recall(key postgres.Key) (outcome keyOutcome, fresh bool) {
	known, _ := k.last.Load(key)
	outcome, _ = known.(keyOutcome)
	return outcome, time.Since(outcome.at) < keyMemory
}

// note is told how each call ended, and reports whether its run should go to another worker.
func (k *keyring) note(ctx context.Context, key postgres.Key, err error) (handOver bool) {
	before, fresh := k.recall(key)
	fault := presets.FaultOf(err)
	switch {
	case err == nil:
		k.last.Store(key, keyOutcome{at: time.Now()})
		if before.refusal != "" {
			k.publish(ctx, key, false)
		}
		return false
	case fault != presets.Auth && fault != presets.Billing:
		return false
	case fresh && before.refusal == "":
		k.last.Delete(key)
		return false // the key has just worked, so one refusal may be about this run
	}
	k.last.Store(key, keyOutcome{fault, time.Now()})
	k.publish(ctx, key, true)
	return k.anotherMayDo(ctx, key)
}

// publish may fail: the other workers then hand this one a few runs too many, or too few.
func (k *keyring) publish(ctx context.Context, key postgres.Key, refused bool) {
	mark, err := k.db.Owner(ctx)
	if err != nil {
		return
	}
	_ = postgres.Change(ctx, k.db, key, func(r *refusals, _ time.Time) {
		if *r == nil {
			*r = refusals{}
		}
		(*r)[mark] = true
		if !refused {
			delete(*r, mark)
		}
	})
}

// anotherMayDo reports whether some living worker has not been refused.
func (k *keyring) anotherMayDo(ctx context.Context, key postgres.Key) bool {
	refused, _, err := postgres.Read[refusals](ctx, k.db, key)
	if err != nil {
		return false
	}
	own, _ := k.db.Owner(ctx) // whatever fails this fails the count too
	workers, err := k.db.Workers(ctx)
	for mark := range refused {
		if alive, _ := k.db.Alive(ctx, mark); alive || mark == own {
			workers--
		}
	}
	return err == nil && workers > 0
}

// refuses reports why this worker leaves an agent's runs to the others, if it does.
func (k *keyring) refuses(ctx context.Context, agent *config.Agent) error {
	for name, m := range agent.Models {
		if outcome, fresh := k.recall(keyOf(m)); fresh && outcome.refusal != "" && k.anotherMayDo(ctx, keyOf(m)) {
			return fmt.Errorf("model %q refuses its key (%s)", name, outcome.refusal)
		}
	}
	return nil
}

// callWatcher is the context key of what a worker has done after each model call of a run.
type callWatcher struct{}

// watching returns a context for one run, which ends when the run is to go to another worker.
func (k *keyring) watching(ctx context.Context) (context.Context, context.CancelFunc) {
	run, handOver := context.WithCancel(ctx)
	return context.WithValue(run, callWatcher{}, func(key postgres.Key, err error) {
		if k.note(ctx, key, err) {
			handOver()
		}
	}), handOver
}

// watched reports a model's calls to the worker that makes them, if one does.
type watched struct {
	model presets.Model
	key   postgres.Key
}

func (w watched) Complete(ctx context.Context, request presets.Request) (presets.Reply, error) {
	reply, err := w.model.Complete(ctx, request)
	if tell, ok := ctx.Value(callWatcher{}).(func(postgres.Key, error)); ok {
		tell(w.key, err)
	}
	return reply, err
}

func (w watched) BatchAPI() batchapi.API { return batchapi.Of(w.model) }
