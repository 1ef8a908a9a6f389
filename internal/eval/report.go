package eval

import (
	"time"

	"github.com/baton/baton/orchestrator"
)

// Report is how an evaluation came out. Its JSON is what baton eval --json prints, and a stored format.
type Report struct {
	// ID is the same for every evaluation that starts with one agent file, whose Name this is.
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Source string    `json:"source"`
	Time   time.Time `json:"time"`
	Rows   int       `json:"rows"`
	Repeat int       `json:"repeat"`
	// Paused says which batch stopped short, and why. There are then no scores.
	Paused   string    `json:"paused,omitempty"`
	Variants []Variant `json:"variants"`
	// Judges is what the verdicts took, whenever they were given. Spent is what this invocation took.
	Judges orchestrator.Usage `json:"judges,omitzero"`
	Spent  orchestrator.Usage `json:"spent"`
	// Differing counts the rows on which a variant's scores differ from another's or the baseline's.
	Differing int `json:"differing"`
	// CutCells counts those of Out that were too long for a spreadsheet.
	CutCells int `json:"cut_cells,omitempty"`
	// Keys and each score's Marks make the report a baseline. They are not stored.
	Keys *Keys `json:"keys,omitempty"`
	// Examples are the first rows that differ, and the first others that are not right, in order. Long texts are shortened.
	Examples []Row `json:"-"`
}

// Variant is one agent on one model. With Repeat, its counts are of runs.
type Variant struct {
	Name  string `json:"name"` // unique within its report
	Agent string `json:"agent"`
	// AgentName is the name within the file that Agent is the path of.
	AgentName string `json:"agent_name,omitempty"`
	Model     string `json:"model"`
	Done      int    `json:"done"`
	Failed    int    `json:"failed"`
	// Usage is that of its runs, whenever they were made. Cost adds what the replies that they reused had cost.
	Usage orchestrator.Usage `json:"usage"`
	Cost  float64            `json:"cost"`
	// Review is the part of those that went to validators and to further attempts.
	Review orchestrator.Usage `json:"review,omitzero"`
	// Retried counts the earlier runs of these rows that failed under the same agent. Only RetriedUsage covers them.
	Retried      int                `json:"retried,omitempty"`
	RetriedUsage orchestrator.Usage `json:"retried_usage,omitzero"`
	// FellBack counts the runs in which a fallback model gave a reply.
	FellBack int `json:"fell_back,omitempty"`
	// Unpriced are the models whose calls the cost leaves out.
	Unpriced []string          `json:"unpriced,omitempty"`
	Scores   map[string]*Score `json:"scores"`
}

// Score is one variant's on one score. Rates are from 0 to 1.
type Score struct {
	Passed int `json:"passed"`
	Scored int `json:"scored"`
	// LeftOut counts the rows without a label, which are not scored.
	LeftOut int `json:"left_out"`
	// Errors counts the scored ones whose score could not be worked out. They do not pass.
	Errors     int    `json:"errors"`
	FirstError string `json:"first_error,omitempty"`

	// Low and High are the 95% Wilson interval of Rate. The repeats of a row count as one for it.
	Rate     float64 `json:"rate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	FirstTry float64 `json:"first_try"`
	// OfDone is nil if no scored row is done.
	OfDone *float64 `json:"of_done"`
	// CostPerRight is nil if none passed, or if a model has no price.
	CostPerRight *float64 `json:"cost_per_right"`
	// Unsteady counts the rows whose repeats did not all score alike.
	Unsteady int `json:"unsteady,omitempty"`

	*Comparison
	Review     *Review     `json:"review,omitempty"`
	Confusions []Confusion `json:"confusions,omitempty"` // the commonest first
	// Failures say which gates it has missed.
	Failures []string `json:"failures,omitempty"`
	// Marks has a character for each run: 1 if it passed, 0 if not, and - if it was left out.
	Marks string `json:"marks,omitempty"`
}

// Comparison sets a score against the first variant's or the baseline's, on the rows that both have scored.
type Comparison struct {
	Against string `json:"against"`
	Matched int    `json:"matched"`
	// Unmatched counts the other scored rows, which the baseline lacks or has another label for.
	Unmatched int `json:"unmatched,omitempty"`
	// Repeats is how many of each row's were compared, if the two have not as many.
	Repeats int `json:"repeats,omitempty"`
	// Change is the rate on those rows, less the other's.
	Change float64 `json:"change"`
	Fixed  []int   `json:"fixed"` // row numbers
	Broken []int   `json:"broken"`
	// P is that of a paired sign-flip test, two-sided. For single runs, that is McNemar's exact test.
	P float64 `json:"p"`
}

// Review says what the checks and validators of a result did to a score.
type Review struct {
	// Caught and WronglySentBack count the wrong and the right results that they sent back. Missed counts the wrong ones that they passed.
	Caught          int `json:"caught"`
	Missed          int `json:"missed"`
	WronglySentBack int `json:"wrongly_sent_back"`
	// Gained is how many more passed in the end than at the first try, and P is as in Comparison.
	Gained int     `json:"gained"`
	P      float64 `json:"p"`
}

// Confusion is a wrong value that done runs gave for an expected one.
type Confusion struct {
	Expected string `json:"expected"`
	Got      string `json:"got"`
	Count    int    `json:"count"`
}

// Verdict is a score's on one run.
type Verdict string

// The verdicts.
const (
	Right      Verdict = "right"
	Wrong      Verdict = "wrong"
	Unscored   Verdict = "error"    // it could not be worked out
	Unlabelled Verdict = "left out" // the row has no label
)

// Mark is a verdict, with what it rests on.
type Mark struct {
	Verdict  Verdict `json:"verdict"`
	Expected string  `json:"expected,omitempty"`
	Got      string  `json:"got,omitempty"`
	Reason   string  `json:"reason,omitempty"`
}

// Row is one row, or one repeat of it, with what each variant made of it.
type Row struct {
	Row      int               `json:"row"` // from 1
	Repeat   int               `json:"repeat,omitempty"`
	Differs  bool              `json:"differs"`
	Inputs   map[string]string `json:"inputs"`
	Variants []Result          `json:"variants"`
}

// Result is a variant's run of a row.
type Result struct {
	Name   string              `json:"name"`
	Run    string              `json:"run"`
	Status orchestrator.Status `json:"status"`
	Answer string              `json:"answer"`
	Scores map[string]Mark     `json:"scores"`
}

// Failed reports whether any score has missed a gate.
func (r *Report) Failed() bool {
	for _, v := range r.Variants {
		for _, s := range v.Scores {
			if len(s.Failures) > 0 {
				return true
			}
		}
	}
	return false
}
