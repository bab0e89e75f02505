package frame

// Frames for the PDF and SVG copies of figures, which a helper process draws from a snapshot.
const (
	// Snapshot is from the driver: the size of the image that the cell shows, a newline,
	// that image, and what the helper needs. Only the last is sent on, to the helper.
	Snapshot Kind = 'K'
	// PDF and SVG are the helper's answer, which ends with a Done that holds a note or nothing.
	PDF Kind = 'p'
	SVG Kind = 's'
	// Copied is from the supervisor: a JSON Copy.
	Copied Kind = 'J'
	// Exited is Ended for the interpreter alone, while copies are still to come.
	Exited Kind = 'z'
)

// Copy tells of one figure's copies twice: as Pending before its cell's Done, and then with the outcome.
type Copy struct {
	// Number tells it from the kernel's others. Of is the SHA-256 of the image that the cell shows.
	Number  int    `json:"number,omitzero"`
	Of      string `json:"of"`
	Pending bool   `json:"pending,omitzero"`
	PDF     []byte `json:"pdf,omitempty"`
	SVG     []byte `json:"svg,omitempty"`
	// Note says why a copy is missing, or how it differs.
	Note string `json:"note,omitempty"`
}
