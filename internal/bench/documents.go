package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/baton/baton/internal/support/attach/attachtest"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
)

const documentBytes = 1_000_000

// batchOfDocuments has a role and a validator look at each file of a folder.
func batchOfDocuments(extension string, content func(*lab) string) func(*lab, int) {
	return func(l *lab, files int) {
		replies := map[string]string{"worker": done(l.turn()), "critic": approve(l.turn())}
		server := modeltest.StartUnrecorded(func(call modeltest.Call) modeltest.Answer {
			if len(call.Body) < documentBytes {
				return modeltest.Answer{Text: "[task fail]The file is missing.[/task]"}
			}
			return modeltest.Answer{Text: replies[call.Model()]}
		})
		defer server.Close()
		agent := reviewed(object{"worker": object{"model": "worker"}, "critic": object{"model": "critic"}})
		agent["goal"], agent["models"] = "Read [[input.file]]", object{"worker": modelAt(server, "worker"), "critic": modelAt(server, "critic")}
		l.agent(agent)
		check(os.Mkdir(l.path("files"), 0o700))
		for n := range files {
			l.write(fmt.Sprintf("files/%d.%s", n, extension), content(l))
		}
		p := l.baton("batch", "agent.yaml", "files", "--out", "results.jsonl")
		p.output()
		results := must(os.Open(l.path("results.jsonl")))
		defer results.Close()
		lines := json.NewDecoder(results)
		for range files {
			var result orchestrator.Result
			check(lines.Decode(&result))
			expectResult(&result, 2)
		}
		expect("calls received", server.Count(), 2*files)
		l.record(p.sample(files, "row"))
	}
}

var imageHeader = sync.OnceValue(func() []byte { return attachtest.PNG(1000, 1000) })

func (l *lab) image() string {
	image := bytes.Clone(imageHeader())
	for len(image) < documentBytes {
		image = binary.BigEndian.AppendUint64(image, l.random.Uint64())
	}
	return string(image)
}

func (l *lab) longText() string { return prose(l.random, documentBytes) }

func overDocuments(_, s sample) float64 { return ratio(s.stored, int64(s.units*documentBytes)) }
