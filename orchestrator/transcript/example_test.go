package transcript_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/orchestrator/transcript"
)

// This records a run, whose replies are scripted, and plays it back.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "transcripts")
	check(err)
	defer os.RemoveAll(dir)
	engine, err := orchestrator.Open(ctx, orchestrator.Options{DB: filepath.Join(dir, "runs.db")})
	check(err)
	defer engine.Close()
	agent, err := config.Load("../../examples/research/agent.yaml")
	check(err)
	result, err := engine.Run(ctx, agent, orchestrator.RunOptions{})
	check(err)
	check(transcript.Record(ctx, engine, result.Run, filepath.Join(dir, "research.transcript.yaml")))

	paths, err := transcript.Find(dir)
	check(err)
	var player transcript.Player
	for _, path := range paths {
		fmt.Println(filepath.Base(path), player.Play(path))
	}

	// Export gives the same text, and writes no file.
	exported, err := transcript.Export(ctx, engine, result.Run, dir)
	check(err)
	written, err := os.ReadFile(paths[0])
	check(err)
	fmt.Println(bytes.Equal(exported, written))
	// Output:
	// research.transcript.yaml <nil>
	// true
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
