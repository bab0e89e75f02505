package op

// Preview is what a call will do, as the owner sees it before approving.
type Preview struct {
	Title string `json:"title"`
	// Kernel names the kernel that code would run in.
	Kernel string `json:"kernel,omitempty"`
	Parts  []Part `json:"parts"`
	// Note is set if the owner is to be asked for a note with the answer.
	Note NoteUse `json:"note,omitempty"`
}

// NoteUse says what the owner's note on a request is for.
type NoteUse string

const (
	// NoteNeeded marks a review, which has a note whichever way it goes.
	NoteNeeded NoteUse = "needed"
	// NoteAccepts marks an agent's proposal. Approved with a note it is also accepted, and without one it stays a draft.
	NoteAccepts NoteUse = "accepts"
)

// Part is one piece of a Preview, in full.
type Part struct {
	Label string `json:"label,omitempty"`
	// Language is python, r, bash or markdown, or empty for plain text.
	Language string `json:"language,omitempty"`
	Text     string `json:"text"`
	// Before, if set, is the text that Text replaces, so that the part shows as a difference.
	Before *string `json:"before,omitzero"`
}

// Explain gives a handled operation a Preview in place of its bare arguments. explain must change
// nothing. It may pin in the input what it showed, such as the kernel: the call runs with that input.
func (d Def[In, Out]) Explain(registry Registry, explain func(Call, *In) (Preview, error)) {
	operation := registry[d.Name]
	operation.explain = func(call Call, in any) (Preview, error) { return explain(call, in.(*In)) }
	registry[d.Name] = operation
}
