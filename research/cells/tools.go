package cells

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
)

const toolset = "cells"

// The tools.
var (
	ToolInit = op.Def[InitInput, Opened]{
		Name: "bio_init_project", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Make a project of reproducible cells, with a lock of the environment and a git history, or open the one of that name.",
	}
	ToolSetDir = op.Def[DirInput, DirResult]{
		Name: "bio_set_projects_dir", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Choose the folder that holds the cell projects, in place of bio-projects. It is remembered.",
	}
	ToolList = op.Def[op.None, []Entry]{
		Name: "bio_list_projects", Class: op.Read, Tool: true, Toolset: toolset,
		Summary: "List the cell projects, with their counts of cells and artifacts.",
	}
	ToolGet = op.Def[ProjectRef, Overview]{
		Name: "bio_get_project", Class: op.Read, Tool: true, Toolset: toolset,
		Summary: "Read a cell project's manifest: its cells, artifacts and feedback, and each figure's path and hash.",
	}
	ToolRun = op.Def[RunInput, Ran]{
		Name: "bio_run_cell", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Run a self-contained script in a fresh, seeded interpreter at the cell project's root, and record it with what it saves in figures/ " +
			"and its declared outputs. It waits for the end; a time-out of yours does not stop it, so read bio_get_project before you retry. This is not a sandbox.",
	}
	ToolRerun = op.Def[RerunInput, Ran]{
		Name: "bio_rerun_cell", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Run edited code as a new version of a cell, with its title, language, params, seed, inputs and outputs. The parent is kept.",
	}
	ToolFeedback = op.Def[FeedbackInput, Noted]{
		Name: "bio_add_feedback", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Add a note to a cell's figure or other artifact, such as what the next version should change.",
	}
	ToolMark = op.Def[MarkInput, Marked]{
		Name: "bio_mark_cell", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Give a cell the final mark, or take it away.",
	}
	ToolDelete = op.Def[CellRef, Deleted]{
		Name: "bio_delete_cell", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Delete a cell's script, figures and records. Its other outputs and the git history stay.",
	}
)

// The owner's operations.
var (
	OpCells  = op.Def[Query, Listing]{Name: "cells.list", Class: op.Read}
	OpDetail = op.Def[CellRef, Detail]{Name: "cells.detail", Class: op.Read}
	// OpImage refuses a figure that is no longer as its cell left it.
	OpImage = op.Def[ImageRef, []byte]{Name: "cells.image", Class: op.Read}
	// OpStop ends the cell that runs in a project, and reports whether there was one.
	OpStop = op.Def[StopInput, bool]{Name: "cells.stop", Class: op.Stop}
	// OpLock writes a lock anew from the present environment.
	OpLock = op.Def[InitInput, Opened]{Name: "cells.lock", Class: op.OwnerOnly}
)

// Params keeps each value as it was spelled, so that 1.0 stays a float and a long integer whole.
type Params map[string]any

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *Params) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var values map[string]jsontext.Value
	err := json.UnmarshalDecode(decoder, &values)
	*p = Params{}
	for name, value := range values {
		(*p)[name] = value
	}
	return err
}

// The inputs.
type (
	// ProjectRef names a cell project.
	ProjectRef struct {
		Name string `json:"name,omitempty" jsonschema:"the cell project; by default the active one, then the last used, then the only one"`
	}
	// InitInput is the arguments of bio_init_project.
	InitInput struct {
		Name     string   `json:"name" jsonschema:"its folder's name; a character outside A-Za-z0-9._- becomes _"`
		Language Language `json:"language,omitempty" jsonschema:"python (the default) or R"`
	}
	// DirInput is the arguments of bio_set_projects_dir.
	DirInput struct {
		Dir string `json:"dir" jsonschema:"an absolute path, inside a project or data root of the owner's"`
	}
	// RunInput is the arguments of bio_run_cell.
	RunInput struct {
		ProjectRef
		Title    string   `json:"title" jsonschema:"what the cell does, in a few words"`
		Code     string   `json:"code" jsonschema:"the whole script; it finds the variables params and seed set"`
		Language Language `json:"language,omitempty" jsonschema:"python or R; by default the project's"`
		Params   Params   `json:"params,omitempty" jsonschema:"reaches the code as the dict or list params"`
		Seed     *int64   `json:"seed,omitzero" jsonschema:"seeds the random numbers; 42 by default"`
		Inputs   []string `json:"inputs,omitempty" jsonschema:"files or folders that it reads, relative to the cell project; hashed before the run"`
		Outputs  []string `json:"outputs,omitempty" jsonschema:"files or folders that it writes outside figures/"`
	}
	// CellRef names a cell.
	CellRef struct {
		ProjectRef
		CellID string `json:"cellId" jsonschema:"such as cell_0001"`
	}
	// RerunInput is the arguments of bio_rerun_cell.
	RerunInput struct {
		CellRef
		EditedCode string `json:"editedCode" jsonschema:"the whole new script, without its header"`
	}
	// FeedbackInput is the arguments of bio_add_feedback.
	FeedbackInput struct {
		ProjectRef
		ArtifactPath string `json:"artifactPath" jsonschema:"as the manifest lists it"`
		Text         string `json:"text" jsonschema:"the note"`
		CellID       string `json:"cellId,omitempty" jsonschema:"if several cells wrote that path, which one; by default the last"`
	}
	// MarkInput is the arguments of bio_mark_cell.
	MarkInput struct {
		CellRef
		Final bool `json:"final,omitzero" jsonschema:"true to mark; false or absent to unmark"`
	}
	// Query finds cells by a part of their ID, title or status.
	Query struct {
		ProjectRef
		Text   string `json:"text,omitempty"`
		Before string `json:"before,omitempty"`
		// All asks for one page, however long.
		All bool `json:"all,omitzero"`
	}
	// StopInput with OnlyOwn spares a cell that another connection started.
	StopInput struct {
		ProjectRef
		OnlyOwn bool `json:"onlyOwn,omitzero"`
	}
	// ImageRef names one of a cell's figures.
	ImageRef struct {
		CellRef
		Path string `json:"path"`
	}
)

// The results.
type (
	// Opened is a project that was made or opened.
	Opened struct {
		Name        string      `json:"name"`
		Root        string      `json:"root"`
		Environment Environment `json:"environment"`
		Committed
	}
	// DirResult is the folder of the projects.
	DirResult struct {
		ProjectsRoot string `json:"projectsRoot"`
	}
	// Entry is a project in a list. Error says why its manifest cannot be read.
	Entry struct {
		Name      string `json:"name"`
		Root      string `json:"root"`
		Cells     int    `json:"cells"`
		Artifacts int    `json:"artifacts"`
		Error     string `json:"error,omitempty"`
	}
	// Overview is the result of bio_get_project.
	Overview struct {
		Projects []Entry  `json:"projects"`
		Platform string   `json:"platform"`
		Current  *Current `json:"current"`
	}
	// Current is one project in full.
	Current struct {
		Name     string      `json:"name"`
		Root     string      `json:"root"`
		Manifest *Manifest   `json:"manifest"`
		Figures  []FigureRef `json:"figures"`
	}
	// FigureRef has the hash that was recorded.
	FigureRef struct {
		Path       string  `json:"path"`
		Mime       string  `json:"mime"`
		SHA256     *string `json:"sha256"`
		ProducedBy string  `json:"producedBy"`
	}
	// Ran is how a cell went.
	Ran struct {
		CellID      string   `json:"cellId"`
		Status      string   `json:"status"`
		Artifacts   []string `json:"artifacts"`
		DerivedFrom string   `json:"derivedFrom,omitempty"`
		StdoutTail  string   `json:"stdoutTail"`
		StderrTail  string   `json:"stderrTail"`
		ExecutionID string   `json:"executionId"`
		Drift       []string `json:"drift,omitempty"`
		Warnings    []string `json:"warnings,omitempty"`
		Committed
	}
	// Noted is the result of bio_add_feedback.
	Noted struct {
		OK            bool   `json:"ok"`
		ArtifactPath  string `json:"artifactPath"`
		FeedbackCount int    `json:"feedbackCount"`
		Committed
	}
	// Marked is the result of bio_mark_cell.
	Marked struct {
		OK     bool   `json:"ok"`
		CellID string `json:"cellId"`
		Final  bool   `json:"final"`
		Committed
	}
	// Deleted is the result of bio_delete_cell.
	Deleted struct {
		OK          bool   `json:"ok"`
		DeletedCell string `json:"deletedCell"`
		Committed
	}
	// Listing is a page of a project's cells, newest first. Name is empty if no project is chosen.
	Listing struct {
		ProjectsRoot string   `json:"projectsRoot"`
		Name         string   `json:"name"`
		Language     Language `json:"language"`
		Cells        []Brief  `json:"cells"`
		Next         string   `json:"next,omitempty"`
	}
	// Brief is a cell with its State: its status, or running or interrupted.
	Brief struct {
		Project string `json:"project"`
		Cell    Cell   `json:"cell"`
		State   string `json:"state"`
	}
	// Detail is all about one cell.
	Detail struct {
		Brief
		// Code is its script without the header. Problem says why there is none.
		Code    string `json:"code"`
		Problem string `json:"problem,omitempty"`
		Files   []File `json:"files"`
		// Lineage is all versions of the cell, oldest first.
		Lineage []Brief `json:"lineage"`
	}
	// File is an artifact with what has changed since: itself, or inputs. Large files are not compared.
	File struct {
		Artifact Artifact `json:"artifact"`
		Changed  []string `json:"changed,omitempty"`
	}
)

// The states beside the statuses.
const (
	Running     = "running"
	Interrupted = "interrupted"
)
