// Package examples holds what a new project starts with.
package examples

import "embed"

// Starter is the files that omicos init writes.
//
//go:embed omicos.toml.example tour.ipynb
var Starter embed.FS
