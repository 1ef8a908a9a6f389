package main

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
)

// postgresVariable holds the URL of a server on which a schema may be made and dropped.
const postgresVariable = "BATON_TEST_POSTGRES"

// queueBatch times `baton batch --queue` with one worker. The CPU time and peak are the worker's.
func queueBatch(l *lab, rows int) {
	address, schema := must(url.Parse(os.Getenv(postgresVariable))), "bench_"+strings.ToLower(rand.Text())
	conn := must(pgx.Connect(l.ctx, address.String()))
	defer func() {
		ctx := context.WithoutCancel(l.ctx)
		l.endProcesses()
		must(conn.Exec(ctx, "DROP SCHEMA IF EXISTS "+schema+" CASCADE"))
		check(conn.Close(ctx))
	}()
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	l.store = address.String()

	l.agent(l.team(teamTasks))
	l.rows(rows)
	worker := l.start(l.command("worker", "--concurrency", "64"))
	worker.await("takes runs")
	p, _ := l.batch(rows, teamTurns, "--queue")
	s := worker.stop().sample(rows*teamTurns, "turn")
	s.took = p.took
	const size = "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relkind = 'r' AND relnamespace = $1::text::regnamespace"
	check(conn.QueryRow(l.ctx, size, schema).Scan(&s.stored))
	l.record(s)
}
