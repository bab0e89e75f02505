package termgfx

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/iterm2"

	"omicos/figures/termgfx/detect"
	"omicos/figures/termgfx/sixel"
)

const (
	// maxSequence is under the 1 MiB that tmux and iTerm2 take in one sequence.
	maxSequence = 1_000_000
	// maxSixelSide is the most that xterm draws, unless configured otherwise.
	maxSixelSide = 1000
)

// encode returns what paints a patch, leaving the cursor where it was.
func (s setup) encode(p patch) string {
	if s.method == detect.KittyDirect {
		return paintAt(p.area.Min, s.kittyUpload(kittyImageOf(p).id, p.pixels(), p.area.Size()))
	}

	size := p.area.Size()
	if s.method == detect.Sixel {
		if cols := maxSixelSide / s.cell.X; size.X > cols {
			return s.encodeBoth(p.cut(image.Pt(cols, 0)))
		}
		if rows := maxSixelSide / s.cell.Y; size.Y > rows {
			return s.encodeBoth(p.cut(image.Pt(0, rows)))
		}
	}
	sequence := s.encodeWhole(p)
	if len(sequence) > maxSequence && size.Y > 1 {
		return s.encodeBoth(p.cut(image.Pt(0, size.Y/2)))
	}
	return sequence
}

func (s setup) encodeBoth(a, b patch) string { return s.encode(a) + s.encode(b) }

func (s setup) encodeWhole(p patch) string {
	if s.method == detect.Sixel {
		return paintAt(p.area.Min, sixel.Encode(p.pixels().(*image.Paletted)))
	}
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(&file, p.pixels()) // only an empty image fails, and no patch is empty
	// tmux does not move the outer cursor for passthrough, so the move goes inside.
	return s.passThrough(paintAt(p.area.Min.Add(s.paneOrigin), ansi.ITerm2(iterm2.File{
		Inline:            true,
		Size:              int64(file.Len()),
		Width:             iterm2.Cells(p.area.Dx()),
		Height:            iterm2.Cells(p.area.Dy()),
		IgnoreAspectRatio: true,
		Content:           base64.StdEncoding.AppendEncode(nil, file.Bytes()),
	})))
}

func paintAt(at image.Point, sequence string) string {
	return ansi.SaveCursor + ansi.CursorPosition(at.X+1, at.Y+1) + sequence + ansi.RestoreCursor
}

// usesPassthrough is false for sixel, which tmux draws itself.
func (l look) usesPassthrough() bool { return l.behindTmux && l.method != detect.Sixel }

func (l look) passThrough(sequence string) string {
	if l.usesPassthrough() {
		return ansi.TmuxPassthrough(sequence)
	}
	return sequence
}
