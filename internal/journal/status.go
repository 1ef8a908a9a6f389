package journal

import (
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/runtype"
)

// Died is the Stop of a run whose process was killed.
var Died = runtype.Stop{Kind: runtype.StopDied, Group: "the process that ran it died"}

// EffectiveStatus is a run's status and stop as users are told them. Its row cannot say that its process has died.
func (r Run) EffectiveStatus() (runtype.Status, *runtype.Stop) {
	status := runtype.Status(r.Status)
	switch {
	case status == runtype.Running && !r.Live:
		return runtype.Paused, new(Died)
	case r.Stop.Kind != "":
		return status, new(r.Stop)
	}
	stop := record.StopOfFormat1(status, r.Stop.Detail)
	if stop != nil {
		stop.Group = r.Stop.Group // which its batch's tallies go by
	}
	return status, stop
}
