// Package cells keeps reproducible cells: self-contained scripts, each run in a fresh interpreter and
// recorded with its seed, parameters, inputs and outputs in a folder that dsh-science-workbench reads too.
package cells

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
	"omicos/kernel"
)

const schemaVersion = 1

// Manifest is manifest.json. Here and below, Unknown keeps what other programs have added.
type Manifest struct {
	SchemaVersion int         `json:"schemaVersion"`
	Name          string      `json:"name"`
	Root          string      `json:"root"`
	Environment   Environment `json:"environment"`
	Cells         []Cell      `json:"cells"`
	Artifacts     []Artifact  `json:"artifacts"`
	// DeletedCells keeps IDs from being used again.
	DeletedCells []string       `json:"deletedCells,omitempty"`
	Unknown      jsontext.Value `json:",embed"`
}

// Language is python or R.
type Language string

// The languages, as manifests spell them.
const (
	Python Language = "python"
	R      Language = "R"
)

func parseLanguage(name, usual Language) (Language, error) {
	switch strings.ToLower(string(name)) {
	case "":
		return usual.known(), nil
	case "python":
		return Python, nil
	case "r":
		return R, nil
	}
	return "", op.Errorf(op.Invalid, "a cell's language is python or R, not %q", name)
}

func (l Language) known() Language {
	if l == R {
		return R
	}
	return Python
}

// Kernel is the language as the rest of omicos spells it.
func (l Language) Kernel() kernel.Language {
	return kernel.Language(strings.ToLower(string(l.known())))
}

// Environment names an interpreter's version, and the file that lists its packages.
type Environment struct {
	Language    Language       `json:"language"`
	Interpreter string         `json:"interpreter"`
	LockFile    string         `json:"lockFile"`
	Unknown     jsontext.Value `json:",embed"`
}

// The statuses of a cell.
const (
	OK     = "ok"
	Failed = "error"
)

// Cell is one run of one script.
type Cell struct {
	ID          string         `json:"id"`
	Title       string         `json:"title"`
	Script      string         `json:"script"`
	Language    Language       `json:"language"`
	Params      jsontext.Value `json:"params"`
	Seed        *int64         `json:"seed"`
	Inputs      []string       `json:"inputs"`
	Status      string         `json:"status"`
	Artifacts   []string       `json:"artifacts"`
	RanAt       string         `json:"ranAt"`
	StdoutTail  string         `json:"stdoutTail"`
	StderrTail  string         `json:"stderrTail"`
	DerivedFrom *string        `json:"derivedFrom"`
	Final       *bool          `json:"final,omitzero"`

	ExecutionID string `json:"executionId,omitempty"`
	// Unfinished is true while it runs, and stays so if its host dies.
	Unfinished bool `json:"unfinished,omitzero"`
	// Drift lists how the environment differed from the lock.
	Drift    []string       `json:"drift,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	Unknown  jsontext.Value `json:",embed"`
}

// IsFinal reports whether the cell has the final mark.
func (c Cell) IsFinal() bool { return c.Final != nil && *c.Final }

// Parent is the ID of the cell that it was derived from, or empty.
func (c Cell) Parent() string {
	if c.DerivedFrom == nil {
		return ""
	}
	return *c.DerivedFrom
}

// Artifact is a file that a cell made.
type Artifact struct {
	Path        string             `json:"path"`
	Kind        string             `json:"kind"`
	ProducedBy  string             `json:"producedBy"`
	InputHashes map[string]*string `json:"inputHashes"`
	OutputHash  *string            `json:"outputHash"`
	Params      jsontext.Value     `json:"params"`
	Seed        *int64             `json:"seed"`
	Env         jsontext.Value     `json:"env"`
	CreatedAt   string             `json:"createdAt"`
	Feedback    []Feedback         `json:"feedback"`
	DerivedFrom *[]string          `json:"derivedFrom"`

	// KeptAt is where its bytes are, once a later cell has written to Path.
	KeptAt  string         `json:"keptAt,omitempty"`
	Unknown jsontext.Value `json:",embed"`
}

// Feedback is a note on an artifact.
type Feedback struct {
	At      string         `json:"at"`
	Text    string         `json:"text"`
	By      string         `json:"by,omitempty"`
	Unknown jsontext.Value `json:",embed"`
}

// Figure is the kind of an artifact that is an image.
const Figure = "figure"

func kindOf(file string) string {
	switch strings.ToLower(path.Ext(file)) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf", ".tif", ".tiff", ".bmp":
		return Figure
	case ".tsv", ".csv", ".bed", ".bedgraph", ".bw", ".bigwig", ".narrowpeak", ".bam", ".bai", ".txt", ".json":
		return "data"
	}
	return "file"
}

func stamp(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }

// cell finds the last with an ID, since dsh-science-workbench repeats one after a delete.
func (m *Manifest) cell(id string) (*Cell, error) {
	for i := range slices.Backward(m.Cells) {
		if m.Cells[i].ID == id {
			return &m.Cells[i], nil
		}
	}
	return nil, op.Errorf(op.NotFound, "%s has no cell %q; omicos cell list shows them", m.Name, id)
}

// artifact finds the latest version of a path, or with a cell's ID the one that it made.
func (m *Manifest) artifact(file, cellID string) *Artifact {
	for i, a := range slices.Backward(m.Artifacts) {
		if path.Clean(a.Path) == path.Clean(file) && (cellID == "" || a.ProducedBy == cellID) {
			return &m.Artifacts[i]
		}
	}
	return nil
}

// splitID reads cell_0007_v3_x as cell_0007 and 3.
func splitID(id string) (family string, version int) {
	for strings.HasSuffix(id, "_x") {
		id = strings.TrimSuffix(id, "_x")
	}
	if at := strings.LastIndex(id, "_v"); at >= 0 {
		if version, err := strconv.Atoi(id[at+2:]); err == nil {
			family, _ = splitID(id[:at])
			return family, version
		}
	}
	return id, 1
}

// nextID follows the highest of the used IDs: of all, or of the parent's family.
func nextID(used []string, parent string) string {
	const mostCells = 1_000_000_000 // an edited ID must not overflow the next
	wanted, _ := splitID(SafeName(parent))
	number, last := 0, 1
	for _, id := range used {
		family, version := splitID(id)
		if n, err := strconv.Atoi(strings.TrimPrefix(family, "cell_")); err == nil && strings.HasPrefix(family, "cell_") {
			number = max(number, n%mostCells)
		}
		if family == wanted {
			last = max(last, version%mostCells)
		}
	}
	for step := 1; ; step++ {
		id := fmt.Sprintf("cell_%04d", number+step)
		if parent != "" {
			id = fmt.Sprintf("%s_v%d", wanted, last+step)
		}
		if !slices.Contains(used, id) {
			return id
		}
	}
}

// SafeName replaces what may not be in a folder's name.
func SafeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name)
}
