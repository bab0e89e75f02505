package pane

import (
	"slices"

	"omicos/kernel"
)

// Badged is a Pane whose tab counts what waits in it.
type Badged interface{ Badge() int }

// Notebooks is what the Notebook pane does for the others.
type Notebooks interface {
	// Notebook describes the one in front. Its name is empty if none is open.
	Notebook() Notebook
	// Insert adds a code cell below the selected one, and runs nothing. A notebook must be open.
	Insert(code string)
	// Need calls then once a notebook is in front. If none is open, it asks for the name of a new one in Python.
	Need(then func())
	// OpenFile opens the notebook at a path.
	OpenFile(path string)
}

// Notebook describes an open notebook.
type Notebook struct {
	// Name is its path, and Kernel the name of its kernel.
	Name, Kernel string
	Language     kernel.Language
}

// Find returns the pane that is a T. There must be one.
func Find[T any](e *Env) T { return e.Panes[index[T](e)].(T) }

// Show is Find, and puts that pane on screen.
func Show[T any](e *Env) T {
	e.Current = index[T](e)
	return Find[T](e)
}

func index[T any](e *Env) int {
	return slices.IndexFunc(e.Panes, func(p Pane) bool {
		_, is := p.(T)
		return is
	})
}
