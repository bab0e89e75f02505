package termgfx

import (
	"bytes"
	"fmt"
	"image"
)

// Markers tell the output what the renderer did. They are APC strings, which
// ride on a cell and are written exactly when that cell is; the output takes
// them out again. A scene marker on the screen's first cell says which scene a
// frame shows. A cell marker under an image says that the image was overwritten.
const (
	markerStart = "\x1b_~"
	markerEnd   = "\x1b\\"
)

func sceneMarker(serial int) string { return fmt.Sprintf("%ss%d%s", markerStart, serial, markerEnd) }

// cellMarker also names what is shown, so that the renderer rewrites every cell
// of a figure that moves or changes, and no stale pixel is left.
func cellMarker(runStart image.Point, serial int, first image.Point) string {
	return fmt.Sprintf("%sc%d %d %d %d %d%s", markerStart, runStart.X, runStart.Y, serial, first.X, first.Y, markerEnd)
}

// markers is what the markers in one frame said.
type markers struct {
	scene       int // zero if it did not change
	overwritten []image.Point
}

func stripMarkers(frame []byte) (text []byte, m markers) {
	var previous []byte
	for {
		before, rest, found := bytes.Cut(frame, []byte(markerStart))
		if !found && text == nil {
			return frame, m
		}
		text = append(text, before...)
		if !found {
			return text, m
		}
		var body []byte
		body, frame, _ = bytes.Cut(rest, []byte(markerEnd))
		if !bytes.Equal(body, previous) {
			m.read(string(body))
		}
		previous = body
	}
}

func (m *markers) read(body string) {
	var at image.Point
	var serial int
	if _, err := fmt.Sscanf(body, "c%d %d", &at.X, &at.Y); err == nil {
		m.overwritten = append(m.overwritten, at)
	} else if _, err := fmt.Sscanf(body, "s%d", &serial); err == nil {
		m.scene = serial
	}
}

// hasCSI reports whether text holds a control sequence with only numbers for
// parameters that ends in one of finals.
func hasCSI(text []byte, finals string) bool {
	for {
		_, rest, found := bytes.Cut(text, []byte("\x1b["))
		if !found {
			return false
		}
		text = bytes.TrimLeft(rest, "0123456789;")
		if len(text) > 0 && bytes.ContainsAny(text[:1], finals) {
			return true
		}
	}
}
