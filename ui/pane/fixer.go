package pane

// Fixer is what the Chat pane does for the Notebook pane.
type Fixer interface {
	// Fix asks the model about a saved cell that has failed.
	Fix(notebookPath, cellID string)
}
