package run

import (
	"time"

	"omicos/kernel"
)

// Reporter hears how a run goes. Its methods are never called at the same time, except for Warn.
type Reporter interface {
	// Started says which interpreter will run how many cells.
	Started(plan *Plan, info kernel.Info, steps int)
	Began(Step)
	Output(kernel.Output)
	Ended(Step)
	// Note tells of something that went as it should, and Warn of something that did not.
	Note(text string)
	Warn(text string)
}

// Step is one cell that runs.
type Step struct {
	// Number counts the cells that run, from 1.
	Number int
	Source string
	Status Status
	Took   time.Duration
}

// Failure is a run that stopped in a cell.
type Failure struct {
	// Cell is the cell's position in the output notebook, from 1.
	Cell      int
	Reason    string
	Traceback []string
	// Cause is a *kernel.Death, the cause of the context's end, or nil.
	Cause error
}

func (f *Failure) Error() string { return f.Reason }
func (f *Failure) Unwrap() error { return f.Cause }

// Silent is a Reporter that says nothing.
type Silent struct{}

// These implement Reporter.
func (Silent) Started(*Plan, kernel.Info, int) {}
func (Silent) Began(Step)                      {}
func (Silent) Output(kernel.Output)            {}
func (Silent) Ended(Step)                      {}
func (Silent) Note(string)                     {}
func (Silent) Warn(string)                     {}
