package runtype

// Review is what the checks and validators of a run did. Those inside a child run count as its task's work.
type Review struct {
	// SentBack are the attempts that were not accepted, in order.
	SentBack []Attempt
	// Usage is that of the validators, and of each attempt after a job's first.
	Usage Usage
	// Reused are all the replies that the run took over from an earlier one.
	Reused []ReusedReply
	// FellBack reports that a fallback model gave one of its replies.
	FellBack bool
}

// Attempt is one that was not accepted.
type Attempt struct {
	Task     int    // 0 for the planner's answer
	Result   string // empty if it gave none
	Feedback string
	// InOwnWords marks Feedback from a model, a command or a person, and not baton's account of a fault or a check.
	InOwnWords bool
}

// ReusedReply is known by its turn key.
type ReusedReply struct {
	Key      string
	InReview bool
}
