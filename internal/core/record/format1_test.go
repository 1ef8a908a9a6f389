package record_test

import (
	"testing"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
)

func TestSentencesOfFormat1(t *testing.T) {
	type stop = runtype.Stop
	for status, wants := range map[runtype.Status]map[string]stop{
		runtype.Paused: {
			"":                   {Kind: runtype.StopPerson},
			"it was interrupted": {Kind: runtype.StopInterrupted},
			`on task 4, validator "critic" gave no valid reply`:              {Kind: runtype.StopPerson, Limit: runtype.LimitCorrections, Task: 4},
			"its budget of 2 calls is spent; raise it with --limit calls=N":  {Kind: runtype.StopBudget, Limit: runtype.LimitCalls},
			"the cost budget is spent: 1 of 1; raise it with --limit cost=N": {Kind: runtype.StopBudget, Limit: runtype.LimitCost},
			"the cost budget is spent: 1 of 1; raise it with --max-cost":     {Kind: runtype.StopBudget, Limit: runtype.LimitCost, Shared: true},
			"the process that ran it died":                                   {Kind: runtype.StopDied},
			`"me" stopped with 2 of its steps open`:                          {Kind: runtype.StopOpenSteps},
			"it was reopened by an edit":                                     {Kind: runtype.StopReady},
			"api.example.com answered 503":                                   {Kind: runtype.StopProvider},
		},
		runtype.Failed: {
			"task 12 (Sum (all)) failed: no data":                    {Kind: runtype.StopTask, Task: 12},
			`planner "lead" reached the limit of 25 rounds`:          {Kind: runtype.StopPlanner, Limit: runtype.LimitRounds},
			`planner "lead": the prompt is too long`:                 {Kind: runtype.StopPlanner},
			"there is no answer, because the last task was not done": {Kind: runtype.StopAnswer},
		},
		runtype.Cancelled: {"cancelled by the user": {Kind: runtype.StopCancelled}},
	} {
		for sentence, want := range wants {
			got := *record.StopOfFormat1(status, sentence)
			got.Detail, got.Group = "", ""
			if got != want {
				t.Errorf("%q reads as %+v, want %+v", sentence, got, want)
			}
		}
	}
	if got := record.StopOfFormat1(runtype.Done, ""); got != nil {
		t.Errorf("a done run has the stop %+v", got)
	}
}
