package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process is a child that is timed from before its start to its exit. It writes to files, so that no
// reader holds it back.
type process struct {
	*exec.Cmd
	stdout, stderr string
	exited         chan struct{}
	took           time.Duration
	peak           int64
}

// command prepares a run of baton in the lab's folder, which none of the user's settings reach.
func (l *lab) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.ctx, l.binary, args...)
	cmd.Dir = l.dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BATON_") || strings.HasPrefix(v, "OTEL_") })
	cmd.Env = append(cmd.Env, "BATON_DB="+l.store)
	return cmd
}

// baton runs a command that must succeed.
func (l *lab) baton(args ...string) *process { return l.start(l.command(args...)).wait(0) }

func (l *lab) start(cmd *exec.Cmd) *process {
	stdout, stderr := must(os.CreateTemp(l.dir, "stdout")), must(os.CreateTemp(l.dir, "stderr"))
	defer stdout.Close()
	defer stderr.Close()
	cmd.Stderr = stderr
	if cmd.Stdout == nil {
		cmd.Stdout = stdout
	}
	p := &process{Cmd: cmd, stdout: stdout.Name(), stderr: stderr.Name(), exited: make(chan struct{})}
	began := time.Now()
	check(cmd.Start())
	l.started = append(l.started, p)
	peak := make(chan int64)
	go func() { peak <- peakMemory(cmd.Process.Pid) }()
	go func() {
		_ = cmd.Wait() // wait judges the exit code
		p.took = time.Since(began)
		p.peak = <-peak
		close(p.exited)
	}()
	return p
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory follows a process to its end, and misses what it adds in its last two milliseconds.
// The figure that wait4 gives will not do: it starts from the parent's own peak.
func peakMemory(pid int) (peak int64) {
	status, err := os.Open(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0
	}
	defer status.Close()
	for text := make([]byte, 4096); ; time.Sleep(2 * time.Millisecond) {
		n, _ := status.ReadAt(text, 0) // after the exit there is nothing to match
		match := highWater.FindSubmatch(text[:n])
		if match == nil {
			return peak
		}
		kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64) // digits only
		peak = kilobytes << 10
	}
}

func (p *process) wait(code int) *process {
	<-p.exited
	if p.ProcessState.ExitCode() != code {
		said := must(os.ReadFile(p.stderr))
		check(fmt.Errorf("%q: %s, want %d\n%s", p.Args[1:], p.ProcessState, code, said[max(0, len(said)-1000):]))
	}
	return p
}

// stop ends a server.
func (p *process) stop() *process {
	check(p.Process.Signal(syscall.SIGTERM))
	return p.wait(0)
}

// await returns the first match on stderr, once there is one.
func (p *process) await(pattern string) string {
	wanted := regexp.MustCompile(pattern)
	for {
		said := must(os.ReadFile(p.stderr))
		if match := wanted.Find(said); match != nil {
			return string(match)
		}
		select {
		case <-p.exited:
			check(fmt.Errorf("%q ended before it said %q\n%s", p.Args[1:], pattern, said))
		case <-time.After(time.Millisecond):
		}
	}
}

func (p *process) cpu() time.Duration { return p.ProcessState.UserTime() + p.ProcessState.SystemTime() }

func (p *process) output() []byte { return must(os.ReadFile(p.stdout)) }

// sample is the whole process, spent on so many units of work.
func (p *process) sample(units int, unit string) sample {
	return sample{units: units, unit: unit, took: p.took, cpu: p.cpu(), peak: p.peak}
}
