// Dbos makes each run a workflow of DBOS, and each turn a step.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"peers/turns"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite"
)

func main() {
	if err := do(turns.Parse()); err != nil {
		log.Fatal(err)
	}
}

func do(work turns.Work) error {
	db, err := sql.Open("sqlite", fmt.Sprintf("file:%s?_pragma=journal_mode(WAL)&_pragma=synchronous(%s)&_txlock=immediate", work.DB, work.Synchronous))
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // more would wait for each other's locks
	engine, err := dbos.NewContext(context.Background(), dbos.Config{
		AppName: "turns", ApplicationVersion: "fixed", SQLiteSystemDB: db, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	dbos.RegisterWorkflow(engine, takeTurns)
	if err := dbos.Launch(engine); err != nil {
		return err
	}
	err = work.Each(func(int) error {
		workflow, err := dbos.RunWorkflow(engine, takeTurns, work.Turns)
		if err == nil {
			_, err = workflow.GetResult()
		}
		return err
	})
	return errors.Join(err, dbos.Shutdown(engine, time.Minute))
}

func takeTurns(engine dbos.Context, count int) (taken int, err error) {
	for ; taken < count && err == nil; taken++ {
		_, err = dbos.RunAsStep(engine, func(context.Context) (string, error) { return turns.Reply, nil })
	}
	return taken, err
}
