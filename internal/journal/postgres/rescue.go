package postgres

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/riverqueue/river"

	"github.com/baton/baton/internal/journal"
)

// keepRescuing runs on every worker, since River's leader may be the one that died.
func (w *worker) keepRescuing(ctx context.Context) {
	logger := w.db.options.Logger
	for ticks := time.Tick(w.db.options.Lease / renewals); ; {
		var rescued int
		err := w.db.transact(ctx, w.db.reader, func(tx *sql.Tx) (err error) {
			rescued, err = w.rescue(context.WithoutCancel(ctx), tx)
			return err
		})
		if err != nil && ctx.Err() == nil {
			logger.Warn().Msgf("looking for dead workers: %v", w.db.Explain(err))
		} else if err == nil && rescued > 0 {
			logger.Info().Int("runs", rescued).Msg("queued the runs of a silent worker again")
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// stranded ends the jobs that nobody works on: those of a worker without a lease, and this worker's
// own whose fetch or completion was lost with a connection.
const stranded = `UPDATE river_job SET state = 'cancelled', finalized_at = now() WHERE id IN (
		SELECT id FROM river_job, LATERAL (SELECT attempted_by[cardinality(attempted_by)] AS mark) AS holder
		WHERE state = 'running' AND queue = 'default' AND kind = $4 AND (
			NOT EXISTS (SELECT FROM leases WHERE leases.mark = holder.mark)
			OR mark = $2 AND id <> ALL ($3) AND attempted_at < now() - make_interval(secs => $1))
		FOR UPDATE OF river_job SKIP LOCKED)
	RETURNING args, attempted_by[cardinality(attempted_by)]`

// rescue takes silent workers' leases away, fences their runs off with a new epoch, and enqueues them again.
func (w *worker) rescue(ctx context.Context, tx *sql.Tx) (int, error) {
	db, lease := w.db, w.db.options.Lease.Seconds()
	if db.mayJudge() {
		if _, err := tx.ExecContext(ctx, "DELETE FROM leases WHERE worker AND NOT "+inForce, lease); err != nil {
			return 0, err
		}
	}
	active := []int64{}
	for id := range w.active.Range {
		active = append(active, id.(int64))
	}
	var jobs []Job
	var holders []string
	err := eachRow(ctx, tx, stranded, []any{lease, db.lease.mark, active, Job{}.Kind()}, func(rows *sql.Rows) error {
		var args []byte
		var holder string
		var job Job
		if err := rows.Scan(&args, &holder); err != nil {
			return err
		}
		err := json.Unmarshal(args, &job)
		jobs, holders = append(jobs, job), append(holders, holder)
		return err
	})
	var successors []river.InsertManyParams
	for i := 0; i < len(jobs) && err == nil; i++ {
		var queued bool
		err = tx.QueryRowContext(ctx, `WITH fenced AS (
				UPDATE runs SET owner = '@' || $2, epoch = epoch + 1, cause = '', kind = $5, stop = $6
					WHERE id = $1 AND owner = $3 || '@' || $2 AND $3 <> $4)
			SELECT EXISTS (SELECT FROM runs WHERE id = $1 AND split_part(owner, '@', 2) = $2)`,
			jobs[i].Run, jobs[i].Ticket, holders[i], db.lease.mark, journal.Queued.Group, journal.Summary{Stop: journal.Queued}.StopFacts()).Scan(&queued)
		if queued {
			successors = append(successors, jobs[i].at(Begun))
		}
	}
	if err != nil {
		return 0, err
	}
	return len(successors), db.insert(tx, successors)
}
