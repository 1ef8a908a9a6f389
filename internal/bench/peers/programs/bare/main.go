// Bare does the least that a durable engine must: it saves each reply and its task's state, in commits that runs share.
package main

import (
	"database/sql"
	"log"
	"peers/turns"
	"runtime"

	_ "github.com/mattn/go-sqlite3"
)

type write struct {
	run, turn int
	committed chan<- bool
}

func main() {
	work := turns.Parse()
	db, err := sql.Open("sqlite3", work.DB+"?_journal_mode=WAL&_stmt_cache_size=8&_synchronous="+work.Synchronous)
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	execute(db, `CREATE TABLE replies (run INTEGER, turn INTEGER, body TEXT, UNIQUE (run, turn));
		CREATE TABLE tasks (run INTEGER, task INTEGER, turn INTEGER, PRIMARY KEY (run, task)) WITHOUT ROWID`)

	writes := make(chan write, 64)
	go commitInGroups(db, writes)
	_ = work.Each(func(run int) error { // a failed write ends the process
		committed := make(chan bool, 1)
		for turn := range work.Turns {
			writes <- write{run, turn, committed}
			<-committed
		}
		return nil
	})
}

func commitInGroups(db *sql.DB, writes chan write) {
	for w := range writes {
		execute(db, "BEGIN IMMEDIATE")
		runtime.Gosched() // so that other runs can join
		var waiting []chan<- bool
		for ; ; w = <-writes {
			execute(db, "INSERT INTO replies VALUES (?, ?, ?)", w.run, w.turn, turns.Reply)
			execute(db, "REPLACE INTO tasks VALUES (?, ?, ?)", w.run, w.turn/2, w.turn)
			waiting = append(waiting, w.committed)
			if len(writes) == 0 {
				break
			}
		}
		execute(db, "COMMIT")
		for _, committed := range waiting {
			committed <- true
		}
	}
}

func execute(db *sql.DB, statement string, args ...any) {
	if _, err := db.Exec(statement, args...); err != nil {
		log.Fatal(err)
	}
}
