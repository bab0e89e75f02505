// Package search finds text in records, notebooks and history, in one project or all registered ones.
// It starts, migrates and creates nothing, and no agent can call it.
package search

import "omicos/internal/op"

// Input is one search.
type Input struct {
	// Query is found as it is, in any letter case.
	Query string `json:"query"`
	// All searches every registered project.
	All bool `json:"all,omitzero"`
	// Private also searches the notes of sessions and the memory that is only proposed.
	Private bool `json:"private,omitzero"`
	// Kinds narrows the search to some of Kinds().
	Kinds []string `json:"kinds,omitempty"`
	// Limit bounds the hits of each kind in each project: 1 to 50, and 10 by default.
	Limit int `json:"limit,omitzero"`
	// Cursor is the Next of the result before.
	Cursor string `json:"cursor,omitempty"`
}

// Hit is one thing that holds the text.
type Hit struct {
	ProjectID string `json:"projectId"`
	// Workspace is the project's folder.
	Workspace string `json:"workspace"`
	Kind      string `json:"kind"`
	// ID is a path for a notebook, with Cell the ID of its cell.
	ID       string `json:"id"`
	Cell     string `json:"cell,omitempty"`
	Revision int    `json:"revision,omitzero"`
	Title    string `json:"title"`
	// Preview is the text around the match, on one line.
	Preview string `json:"preview"`
	State   string `json:"state,omitempty"`
	Digest  string `json:"digest,omitempty"`
	Scope   string `json:"scope,omitempty"`
}

// Result is hits by project and then by kind, the newest first.
type Result struct {
	Hits []Hit `json:"hits"`
	// Scanned is how many records, executions and notebooks were looked at.
	Scanned int `json:"scanned"`
	// Unavailable says what could not be read, and why.
	Unavailable []string `json:"unavailable,omitempty"`
	// Next is set if there are more. It fails once the query, Private or the list of projects has changed.
	Next string `json:"next,omitempty"`
}

// OpSearch searches.
var OpSearch = op.Def[Input, Result]{Name: "search", Class: op.OwnerOnly}
