package kernel

import (
	"slices"
	"strconv"
	"strings"
)

// Snapshot describes a file of saved variables.
type Snapshot struct {
	// Saved counts the variables in it.
	Saved int `json:"saved"`
	// Unfaithful lists what loading it would not bring back as it was.
	Unfaithful []Unfaithful `json:"unfaithful"`
	// Reads are the names that its functions and classes use.
	Reads []string `json:"reads"`
	// Logs are the files that its loggers append to.
	Logs []string `json:"logs,omitempty"`
}

// Unfaithful is one variable that is left out, several that share memory and
// would come back as copies, or with no names a part of the interpreter's own state.
type Unfaithful struct {
	Names []string `json:"names"`
	Why   string   `json:"why"`
	// Implicit marks a name that the interpreter sets by itself, such as _.
	Implicit bool `json:"implicit,omitzero"`
	// Reordered marks a variable that is saved whole, and loses only the order of a set.
	Reordered bool `json:"reordered,omitzero"`
}

func (u Unfaithful) String() string {
	if len(u.Names) == 0 {
		return u.Why
	}
	return strings.Join(u.Names, ", ") + " (" + u.Why + ")"
}

// AnyName is among the names that code reads when it looks them up as it runs.
const AnyName = "<any>"

// Obstacles returns what would make code that reads these names go wrong after a load.
func (s Snapshot) Obstacles(reads []string) []Unfaithful {
	reads = slices.Concat(reads, s.Reads)
	return slices.DeleteFunc(slices.Clone(s.Unfaithful), func(u Unfaithful) bool {
		read := slices.DeleteFunc(slices.Clone(u.Names), func(name string) bool {
			return !slices.Contains(reads, name) && (u.Implicit || !slices.Contains(reads, AnyName))
		})
		// A copy stands in for a view as long as the code uses no other name for that memory.
		return len(read) < min(len(u.Names), 2)
	})
}

// separator parts a question's arguments where they may hold line ends.
const separator = "\x1e"

func joinCode(first, code []string) string {
	parts := slices.Clone(first)
	for _, cell := range code {
		parts = append(parts, strings.ReplaceAll(strings.ReplaceAll(cell, separator, " "), "\r\n", "\n"))
	}
	return strings.Join(parts, separator)
}

func (k *supervised) SaveState(path string, limit int64, history []string) (Snapshot, error) {
	return askWithin[Snapshot](k, 0, "save", joinCode([]string{path, strconv.FormatInt(limit, 10)}, history))
}

func (k *supervised) LoadState(path string) error {
	_, err := askWithin[bool](k, 0, "load", path)
	k.outlet.takeBacklog() // what imports print was shown when they first ran
	return err
}

func (k *supervised) Reads(code []string) ([]string, error) {
	return askWithin[[]string](k, 0, "reads", joinCode(nil, code))
}

func (k jupyterKernel) SaveState(string, int64, []string) (Snapshot, error) {
	return Snapshot{}, k.unable("save variables")
}

func (k jupyterKernel) LoadState(string) error { return k.unable("restore variables") }

func (k jupyterKernel) Reads([]string) ([]string, error) { return nil, k.unable("read code") }
