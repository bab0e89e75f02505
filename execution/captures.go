package execution

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// Origin is the kind of work that drew a figure.
type Origin string

// FromCell includes the console and omicos exec, and FromRun is omicos run.
const (
	FromCell     Origin = "cell"
	FromAgent    Origin = "agent"
	FromRun      Origin = "run"
	FromPipeline Origin = "pipeline"
)

// Capture is one figure of a finished execution, as the index of all of them holds it.
type Capture struct {
	// Header's ID is the execution's, a slash, and the artifact's.
	store.Header
	ExecutionID string          `json:"executionId"`
	Artifact    Artifact        `json:"artifact"`
	Origin      Origin          `json:"origin"`
	Language    kernel.Language `json:"language"`
	Kernel      string          `json:"kernel"`
	Count       int             `json:"count,omitzero"`
	State       State           `json:"state"`
	At          time.Time       `json:"at"`
	// Number is its place among the execution's figures, from 1.
	Number int `json:"number"`
	Among  int `json:"among"`
	// Code is cut in the middle if it is long. The receipt has all of it.
	Code string `json:"code"`
}

// Gist is the statement that most likely drew the figure. If it cannot be told from those of the others, the figure's number comes first.
func (c *Capture) Gist() string {
	last, drawing, defining := "", []string{}, false
	for statement := range strings.FieldsFuncSeq(c.Code, func(r rune) bool { return r == '\n' || r == ';' }) {
		indented := strings.IndexAny(statement, " \t") == 0
		statement = strings.TrimSpace(statement)
		starts := func(word string) bool { return strings.HasPrefix(statement, word) }
		has := func(word string) bool { return strings.Contains(statement, word) }
		defining = defining && indented || starts("def ") || starts("class ") // a definition draws nothing until it is called
		if slices.ContainsFunc([]string{"#", "import ", "from ", "library(", "options("}, starts) || defining || has("subplots(") {
			continue
		}
		if !indented && strings.IndexFunc(statement, unicode.IsLetter) == 0 { // a cell shows the value of its last
			last = statement
		}
		if slices.ContainsFunc([]string{"plot", "Plot", ".pl.", "sns.", "scatter", "hist", "bar(", "imshow", "eatmap"}, has) {
			drawing = append(drawing, statement)
		}
	}
	if len(drawing) == c.Among && c.Number > 0 {
		return drawing[c.Number-1]
	}
	first := append(drawing, cmp.Or(last, human.Headline(c.Code, 200)))[0]
	if c.Among > 1 {
		return fmt.Sprintf("%d/%d %s", c.Number, c.Among, first)
	}
	return first
}

// CaptureQuery selects a page of captures.
type CaptureQuery struct {
	Query  string `json:"query,omitempty"`
	Origin Origin `json:"origin,omitempty"`
	Before string `json:"before,omitempty"`
}

var captures = store.Table[*Capture]{Kind: "captured figure", Quiet: true}

// Origin says what kind of work the execution was.
func (r Receipt) Origin() Origin {
	switch {
	case strings.HasPrefix(r.SessionID, "pipeline:"):
		return FromPipeline
	case strings.HasPrefix(r.SessionID, "run:"):
		return FromRun
	case r.By.Kind == string(op.Agent):
		return FromAgent
	}
	return FromCell
}

// putCaptures lists the figures of a receipt that has just been stored as finished.
func putCaptures(tx store.Tx, r Receipt) error {
	const longestCode = 2000
	shown := slices.DeleteFunc(slices.Clone(r.Artifacts), func(a Artifact) bool { return a.Of != "" })
	code := human.Cut(r.Code, longestCode)
	for i, artifact := range shown {
		id := r.ID + "/" + artifact.ID
		if captures.Has(tx, id) {
			continue
		}
		err := captures.Put(tx, &Capture{
			Header: store.Header{ID: id}, ExecutionID: r.ID, Artifact: artifact, Origin: r.Origin(), Language: r.Language,
			Kernel: r.Kernel, Count: r.Count, State: r.State, At: r.EndedAt, Number: i + 1, Among: len(shown), Code: code,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Captures returns a page of the figures of all executions, newest first.
func (s *Service) Captures(in CaptureQuery) (page store.Page[*Capture], err error) {
	switch in.Origin {
	case "", FromCell, FromAgent, FromRun, FromPipeline:
	default:
		return page, op.Errorf(op.Invalid, "%q is not an origin; use cell, agent, run or pipeline", in.Origin)
	}
	s.TakeInJournals()
	err = s.ledger.View(func(tx store.Tx) (err error) {
		page, err = captures.Page(tx, store.Query[*Capture]{
			Before: in.Before, Search: in.Query,
			Text: func(c *Capture) []string { return []string{c.ID, c.Kernel, c.Code} },
			Keep: func(c *Capture) bool { return in.Origin == "" || c.Origin == in.Origin },
		})
		return err
	})
	return page, err
}
