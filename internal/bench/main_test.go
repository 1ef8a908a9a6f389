package main

import (
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	if os.Getenv(libraryVariable) != "" {
		libraryMain()
		return
	}
	goleak.VerifyTestMain(m)
}

func TestEveryScenarioDoesItsWork(t *testing.T) {
	tiny := slices.Clone(scenarios)
	for i := range tiny {
		tiny[i].sizes = []int{4}
	}
	var out strings.Builder
	if err := (bench{seed: 1, repeats: 1, out: &out, log: io.Discard}).run(t.Context(), tiny); err != nil {
		t.Fatal(err)
	}
	var wanted []string
	for _, s := range tiny {
		if s.name == "workers" && os.Getenv(postgresVariable) == "" {
			wanted = append(wanted, "Workers are not measured")
		} else if s.name != "track" && s.name != "table" { // their rows have names of their own, and their targets stand for them
			wanted = append(wanted, "| "+s.name+" | 4 |")
		}
	}
	for _, target := range targets(samples{{name: "library/no-tool"}}) {
		wanted = append(wanted, target.says)
	}
	for _, text := range wanted {
		if !strings.Contains(out.String(), text) {
			t.Errorf("no %q in:\n%s", text, &out)
		}
	}
}

func TestTargetsJudgeMedians(t *testing.T) {
	var all samples
	for _, try := range [][2]int{{1000, 9}, {1000, 1}, {1000, 2}, {10_000, 30}} {
		all = append(all, sample{name: "library/tasks", size: try[0], units: try[0], took: time.Duration(try[1]) * time.Second})
	}
	var out strings.Builder
	printTargets(&out, all.medians())
	if want := "| at most 1.30× | 1.50× | **missed** |"; !strings.Contains(out.String(), want) {
		t.Errorf("no %q in:\n%s", want, &out)
	}
}

func TestPeakIsTheChildsOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("peak memory is read from /proc")
	}
	ballast := strings.Repeat("x", 100e6)
	l := lab{binary: t.TempDir() + "/unused"}
	err := l.try(t.Context(), func(l *lab, _ int) {
		l.binary = "sleep"
		if peak := l.baton("0.5").peak; peak == 0 || peak > int64(len(ballast)/2) {
			t.Errorf("sleep peaked at %d bytes", peak)
		}
	})
	runtime.KeepAlive(ballast)
	if err != nil {
		t.Fatal(err)
	}
}
