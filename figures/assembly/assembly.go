// Package assembly keeps figures of several panels as reviewed records, and exports them for journals.
package assembly

import (
	"strconv"

	"omicos/figures/page"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// Origin names a panel's picture: a figure, or a file of the project.
type Origin struct {
	// FigureID may be cut short, or name a captured figure as EXECUTION/ARTIFACT. A save pins it,
	// with its latest revision if none is given.
	FigureID       string `json:"figureId,omitempty"`
	FigureRevision int    `json:"figureRevision,omitzero"`
	File           string `json:"file,omitempty"`
	// SHA256 is that of the file, or of the figure's artifact. A save pins it.
	SHA256 string `json:"sha256,omitempty"`
}

// Latest is the same figure or file, as it is now.
func (o Origin) Latest() Origin { return Origin{FigureID: o.FigureID, File: o.File} }

// Panel is a picture in its place.
type Panel struct {
	Origin
	page.Frame
}

// Layout is a page with its panels.
type Layout struct {
	page.Size
	Panels []Panel `json:"panels"`
}

// Frames are the panels' places.
func (l Layout) Frames() (frames []page.Frame) {
	for _, panel := range l.Panels {
		frames = append(frames, panel.Frame)
	}
	return frames
}

// Content is what an author decides.
type Content struct {
	Title   string `json:"title"`
	Caption string `json:"caption"`
	Layout  Layout `json:"layout"`
	// File is the TOML file that it was assembled from, if any.
	File string `json:"file,omitempty"`
}

// Check refuses content that breaks a limit. It reads no source.
func (c Content) Check() error {
	const longestTitle, longestCaption = 200, 20_000
	if err := record.CheckText("title", c.Title, 1, longestTitle); err != nil {
		return err
	} else if err := record.CheckText("caption", c.Caption, 0, longestCaption); err != nil {
		return err
	} else if count := len(c.Layout.Panels); count < 1 || count > page.MaxPanels {
		return op.Errorf(op.Invalid, "an assembly has 1 to %d panels, not %d", page.MaxPanels, count)
	} else if err := c.Layout.Check(); err != nil {
		return op.Errorf(op.Invalid, "%v", err)
	}
	frames := c.Layout.Frames()
	for i, frame := range frames {
		if err := frame.Check(c.Layout.Size, frames[:i]); err != nil {
			return op.Errorf(op.Invalid, "%s: %v", page.Name(i, frame.Label), err)
		}
	}
	return nil
}

// Draft makes an assembly, or replaces the content of one.
type Draft struct {
	record.Edit
	Content
}

// Assembly is one revision of a figure of several panels.
type Assembly struct {
	record.Meta
	Content
	Review record.Review `json:"review"`
}

var assemblies = record.Shelf[*Assembly]{Table: store.Table[*Assembly]{Kind: "assembly", KeepHistory: true}, Text: searched}

func searched(a *Assembly) []string { return []string{a.ID, a.Title, a.Caption, a.File} }

// Ref names an assembly, whose ID may be cut short.
type Ref struct {
	ID string `json:"id"`
	// Revision is the latest when zero.
	Revision int `json:"revision,omitzero"`
}

// Ref names this very revision.
func (a *Assembly) Ref() Ref { return Ref{a.ID, a.Revision} }

// Lettering gives the label of the panel with that index, in a style: "a", "A", "1" or "none".
func Lettering(style string, index int) (label string, known bool) {
	switch style {
	case "a", "A":
		return string(rune(int(style[0]) + index)), true
	case "1":
		return strconv.Itoa(index + 1), true
	}
	return "", style == "none"
}
