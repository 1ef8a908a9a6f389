package runtype

// The operations of an Edit, with the fields that each reads.
const (
	EditAdd     = "add"     // Title, Role, and a description in Text
	EditRemove  = "remove"  // Task
	EditSkip    = "skip"    // Task, and why in Text
	EditRetry   = "retry"   // Task, Role, and guidance in Text
	EditApprove = "approve" // Task (0 for the plan or the answer), and a note in Text
	EditReject  = "reject"  // as EditApprove
	EditAnswer  = "answer"  // Task (0 for the planner), and in Text the answer to its question
	EditCancel  = "cancel"  // ends the run
	EditAsk     = "ask"     // a chat's next message, in Text
	// EditTool is an outside agent's call of a plan or todo tool: Tool, and its JSON arguments in Text.
	// It has a model's rights, not the user's.
	EditTool = "tool"
)

// Edit is something that a person does to a run.
type Edit struct {
	Op    string `json:"op"`
	Task  int    `json:"task,omitempty"`
	Title string `json:"title,omitempty"`
	Role  string `json:"role,omitempty"`
	Tool  string `json:"tool,omitempty"`
	Text  string `json:"text,omitempty"`
	// Question, when set, is the ID of the question that is answered, so that a verdict never
	// lands on a later one that the person has not seen.
	Question int `json:"question,omitempty"`
}
