package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// serveRuns has one client start team runs, and then read each one's events to their end, and its result.
func serveRuns(l *lab, runs int) {
	const token = "token-of-the-benchmark"
	l.agent(l.team(teamTasks))
	cmd := l.command("serve", ".", "--listen", "127.0.0.1:0")
	cmd.Env = append(cmd.Env, "BATON_TOKEN="+token)
	server := l.start(cmd)
	base, client := server.await(`http://127\.0\.0\.1:\d+/`), http.Client{Transport: new(http.Transport)}
	defer client.CloseIdleConnections()
	call := func(method, path string, body []byte, status int) []byte {
		request := must(http.NewRequestWithContext(l.ctx, method, base+"api/"+path, bytes.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := client.Do(request)
		check(err)
		defer response.Body.Close()
		expect(method+" "+path, response.StatusCode, status)
		return must(io.ReadAll(response.Body))
	}

	began := time.Now()
	for n := range runs {
		start := object{"agent": "agent.yaml", "id": fmt.Sprint("r", n), "inputs": object{"item": prose(l.random, 40)}}
		call("POST", "runs", must(json.Marshal(start)), http.StatusCreated)
	}
	for n := range runs {
		events := call("GET", fmt.Sprintf("runs/r%d/events", n), nil, http.StatusOK)
		expect("replies streamed", bytes.Count(events, []byte(`"kind":"reply"`)), teamTurns)
		expectDone(call("GET", fmt.Sprint("runs/r", n), nil, http.StatusOK), teamTurns)
	}
	took := time.Since(began)
	s := server.stop().sample(runs*teamTurns, "turn")
	s.took = took
	l.record(s)
}
