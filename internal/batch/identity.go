package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/program"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/option"
	"github.com/baton/baton/internal/support/outfile"
	"github.com/baton/baton/orchestrator"
)

// This file says which stored batch an agent's is, and what makes two variants of the agent the same.

// defaultIDOf names a batch after its agent file. Beside its store, that is by their relative places, so
// that moving or renaming the project's folder does not make every row new.
func defaultIDOf(agent *config.Agent, store string) string {
	name := cmp.Or(outfile.RealPath(agent.File), agent.Name)
	if project := filepath.Dir(outfile.RealPath(store)); agent.File != "" && store != "" {
		if filepath.Base(project) == filepath.Dir(orchestrator.DefaultDB) {
			project = filepath.Dir(project)
		}
		if relative, err := filepath.Rel(project, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	digest := sha256.Sum256([]byte(name))
	return hex.EncodeToString(digest[:6])
}

// partMark stands between an agent's default id and the name of a Part.
const partMark = "-"

// defaultID is the id that a new batch would get.
func (j *invocation) defaultID(ctx context.Context, all []*storedBatch) (string, error) {
	own, part := defaultIDOf(j.agent, j.engine.Path()), j.part()
	if part.Shared {
		return own + j.sharedMark(), nil
	}
	apart := own + partMark + program.Digest(part.Model)[:6]
	if part.Model == "" {
		return own, nil
	} else if batchAt(all, apart) != nil {
		return apart, nil
	}
	inUse := part.Plain
	if l := batchAt(all, own); l != nil {
		newest, err := j.newestAgent(ctx, l.stored.ID)
		if err != nil {
			return "", err
		}
		inUse = cmp.Or(newest, inUse)
	}
	if inUse != nil && slices.Equal(modelsOf(inUse), modelsOf(j.agent)) {
		return own, nil
	}
	return apart, nil
}

// sharedMark ends the id of a Shared batch, whichever agent file began it.
func (j *invocation) sharedMark() string { return partMark + program.Digest(j.fingerprint)[:12] }

// modelsOf names the models of an agent and of its children.
func modelsOf(agent *config.Agent) []string {
	names := slices.Clone(config.ModelsInUse(agent))
	for _, preset := range config.PresetsOfFamily(agent) {
		names = append(names, preset.Model)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// newestAgent is nil for a batch without runs.
func (j *invocation) newestAgent(ctx context.Context, batch string) (*config.Agent, error) {
	newest, err := j.store.Runs(ctx, journal.Filter{Batch: batch}, 1)
	if err != nil || len(newest) == 0 {
		return nil, err
	}
	return j.engine.Agent(ctx, newest[0].ID)
}

func batchAt(all []*storedBatch, defaultID string) *storedBatch {
	if at := slices.IndexFunc(all, func(l *storedBatch) bool { return l.isAt(defaultID) }); at >= 0 {
		return all[at]
	}
	return nil
}

// storedBatches reads every batch of the store, without claiming any.
func storedBatches(ctx context.Context, store *journal.Store) ([]*storedBatch, error) {
	batches, err := store.Batches(ctx, math.MaxInt32)
	all := make([]*storedBatch, len(batches))
	for i, stored := range batches {
		all[i] = &storedBatch{store: store, stored: stored}
		_ = all[i].readNotes() // whoever claims a damaged one is told
	}
	return all, err
}

func (l *storedBatch) isAt(defaultID string) bool {
	return l.stored.ID == defaultID || slices.Contains(l.notes.Aliases, defaultID)
}

// findBatch returns the id of the agent's batch: the one with its default id, or else one whose agent did the
// same work from a file that has gone from its folder.
func (j *invocation) findBatch(ctx context.Context, all []*storedBatch, defaultID string) (string, error) {
	if l := batchAt(all, defaultID); l != nil {
		return l.stored.ID, nil
	} else if j.part().Shared {
		if at := slices.IndexFunc(all, func(l *storedBatch) bool { return strings.HasSuffix(l.stored.ID, j.sharedMark()) && !l.stored.Live }); at >= 0 {
			return all[at].stored.ID, nil
		}
		return defaultID, nil
	}
	for _, l := range all {
		newest, err := l.store.Runs(ctx, journal.Filter{Batch: l.stored.ID}, 1)
		if err != nil {
			return "", err
		} else if len(newest) == 0 || j.agent.File == "" {
			continue
		}
		agent, err := j.engine.Agent(ctx, newest[0].ID)
		if err != nil || agent.File == "" {
			continue // another agent's damage is not this one's
		}
		// Format 1 has other fingerprints, and so its newest agent is looked at.
		same, err := l.store.Runs(ctx, journal.Filter{Batch: l.stored.ID, Fingerprint: j.fingerprint, Replaced: true}, 1)
		if err != nil {
			return "", err
		} else if fingerprint, _ := j.fingerprintOfStored(agent); len(same) == 0 && fingerprint != j.fingerprint {
			continue
		}
		was := cmp.Or(l.notes.File, agent.File)
		if was == j.agent.File && (strings.Contains(l.stored.ID, partMark) || strings.Contains(defaultID, partMark)) {
			continue // one of the two is an evaluation's, on another model
		} else if _, err := os.Stat(filepath.Dir(was)); err != nil {
			continue // in a shared store, it is another machine's
		} else if _, err := os.Stat(was); errors.Is(err, fs.ErrNotExist) {
			j.options.OnNote(fmt.Sprintf("Going on with the batch of %s, which was this same agent.", filepath.Base(was)))
			return l.stored.ID, nil
		}
		j.options.OnNote(fmt.Sprintf("This is a new batch. The rows and the cap of the same agent under %s stay with that file.", was))
	}
	return defaultID, nil
}

// identify gives the invocation its fingerprint, which covers the contents of the agent's scripts too.
func (j *invocation) identify() (err error) {
	if j.fingerprintWithoutScripts, err = engineapi.Of(j.engine).Fingerprint(j.agent); err != nil {
		return err
	}
	j.fingerprint = j.fingerprintWithoutScripts
	for _, script := range config.Scripts(j.agent) {
		digest, err := digestFile(script)
		if err != nil {
			return err
		}
		j.fingerprint = program.Digest([]string{j.fingerprint, digest})
	}
	return nil
}

// fingerprintOfStored takes an earlier agent's scripts to be today's, as their contents are not stored.
func (j *invocation) fingerprintOfStored(agent *config.Agent) (string, error) {
	compiled, err := program.Compile(agent)
	if err != nil {
		return "", err
	} else if bare := compiled.Fingerprint(); bare != j.fingerprintWithoutScripts {
		return bare, nil
	}
	return j.fingerprint, nil
}

func digestFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return digestOf(file)
}

func digestOf(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)[:12]), err
}

// reinstate brings back the runs that this variant of the agent made before another took their place.
func (j *invocation) reinstate(ctx context.Context) error {
	statuses := []string{string(orchestrator.Done)}
	switch j.options.Policy {
	case Keep, Fresh:
		return nil
	case Rerun:
		statuses = append(statuses, string(orchestrator.Failed), string(orchestrator.Paused))
	}
	if j.readsReplaced() {
		statuses = []string{string(orchestrator.Paused)}
	}
	if err := j.store.Reinstate(ctx, j.claimed.stored.ID, j.fingerprint, statuses...); err != nil {
		return err
	}
	return j.rekey(ctx) // the runs that left may have been the last to see a column
}

// checkAddresses keeps a forgotten flag or variable from sending the other rows to a model's maker.
func (j *invocation) checkAddresses(ctx context.Context) error {
	earlier, err := j.newestAgent(ctx, j.claimed.stored.ID)
	if err != nil || earlier == nil {
		return err
	}
	return config.CheckAddresses(j.agent, earlier)
}

// noteOtherAddress points out done rows from another server. A fingerprint has no address, as one model's often changes, but
// a local server may answer to any name.
func (j *invocation) noteOtherAddress(ctx context.Context, doneRun string) error {
	if j.redo.Policy == Fresh {
		return nil
	}
	earlier, err := j.engine.Agent(ctx, doneRun)
	if err != nil {
		return err
	}
	for _, name := range config.ModelsInUse(j.agent) {
		if was, ok := earlier.Models[name]; ok && was.BaseURL != j.agent.Models[name].BaseURL {
			j.options.OnNote(option.Sprintf("Finished rows got their replies from %s at another address, and are kept. If the new one serves another model, use --fresh.", config.ReferenceOf(was)))
		}
	}
	return nil
}
