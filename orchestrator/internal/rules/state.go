package rules

import (
	"github.com/baton/baton/config"
	"github.com/baton/baton/presets"
	"github.com/baton/baton/tasks"
)

// Status is where a run stands. The values are stored.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	Paused    Status = "paused"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Over reports whether the run has ended.
func (s Status) Over() bool { return s == Done || s == Failed || s == Cancelled }

// Usage sums up the replies of a run. Reused replies count nowhere else.
type Usage struct {
	Calls        int     `json:"calls"`
	Reused       int     `json:"reused"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost"`
}

// Exchange is one ask of a chat, and its answer if it got one.
type Exchange struct {
	Ask    string `json:"ask"`
	Answer string `json:"answer"`
}

// State is a run, folded from its records. Only applying them changes it, so its exported fields
// are for reading.
type State struct {
	*Program
	Start  Start
	Status Status
	Cause  string // of a pause or a failure
	Answer string
	Usage  Usage
	Limits config.Limits
	Board  tasks.Board
	Chat   []Exchange

	// Observe, when set, is called after each event is applied. The call is the one that the event
	// issues or, for a tool's result, answers.
	Observe func(Event, Call)
	// Unspoken saves the work of writing prompts, for a state that is only folded and read.
	Unspoken bool

	inputs map[string]string // by presets.InputKey, defaults included
	input  Input             // the one being applied
	events []Event           // decided on it so far

	work    assignment
	wakings map[int]*waking // by task, and 0 for the planner
	due     []dueCall       // issued and not yet handed out by Next
	serial  int             // of the last call issued
	asked   map[string]int  // model calls issued, by preset
	seen    map[string]int  // replies, by their turn key less its occurrence
	// neutral maps a text that holds the clock, the run id or baton's wording to what turn keys see of it.
	neutral map[string]string

	awaitingPerson int // wakings of tasks, which hold no slot meanwhile
	exclusive      int // tasks under way that can change the workspace
	stalled        map[int]string
}

// assignment is the work on one goal: a whole run, or one ask of a chat.
type assignment struct {
	begun     bool
	goal      string
	group     string // for tasks that name none
	firstID   int    // of its tasks
	lastFixed int    // the task whose result is the answer when there is no planner

	rounds     int
	planned    int // tasks that the planner created
	created    map[signature]int
	dropped    []*tasks.Task // by the user
	summoned   bool
	progressed bool // a task has ended
	objection  string
	failed     []int // tasks that failed an attempt; those of an earlier ask do not fail this one
	news       []int // tasks that ended since the planner was last woken
}

// signature is what makes two tasks the same.
type signature struct{ title, role, description string }

// Seat is the part that a preset plays while it is awake. The values are stored.
type Seat string

// The seats.
const (
	Planner   Seat = "planner"
	Solo      Seat = "solo"
	Worker    Seat = "role"
	Validator Seat = "validator"
)

// waking is a preset's conversation from being woken until it has acted. A task's waking lasts
// through the checks and verdicts that follow, until another preset is woken for it.
type waking struct {
	task   int
	seat   Seat
	preset *preset
	at     int64
	stage  int

	awaits  CallKind // empty when no call is outstanding
	serial  int      // of that call
	ordinal int      // among its preset's model calls
	begun   bool     // the run has been running since that call was issued

	conversation
	pending     []presets.ToolCall // of the last reply, not yet answered
	steps       int
	corrections int // in a row
	badCall     presets.ToolCall
	badCalls    int // how often in a row badCall has failed
	reminded    bool
	leftOut     []int    // results that it may want to fetch
	evidence    []string // what command checks printed

	// For the planner.
	nextID int    // as it was told
	stale  bool   // someone else has changed the board since
	draft  string // the answer being checked
}

// New returns the state of a run that has yet to take its Started input.
func New(program *Program) *State {
	return &State{
		Program: program, Limits: program.Agent.Limits,
		wakings: map[int]*waking{}, asked: map[string]int{}, seen: map[string]int{},
	}
}

// roleOf returns the role of a task that has one.
func (s *State) roleOf(task int) *role { return s.roles[s.Board.Get(task).Role] }

// standardOf is what the result of a task, or for 0 the answer, is held to.
func (s *State) standardOf(task int) standard {
	if task == 0 {
		return s.answer
	}
	return s.roleOf(task).standard
}
