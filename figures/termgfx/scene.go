package termgfx

import (
	"hash/crc32"
	"image"
	"maps"
	"slices"
)

// A patch is a rectangle of a picture that is visible on the screen. A figure
// makes one, or several where a dialog covers a part of it.
type patch struct {
	picture *picture
	area    image.Rectangle // on the screen; empty if placeholders position it
	first   image.Point     // the picture's cell that is at the top left
}

// A scene is the images that belong with one frame.
type scene struct {
	serial  int
	setup   setup
	patches []patch
	// rowSums, kept behind tmux only, has a checksum of each row with a patch.
	rowSums map[int]uint32
}

func (s *scene) equal(other *scene) bool {
	if len(s.patches) == 0 && len(other.patches) == 0 {
		return true
	}
	return s.setup == other.setup && slices.Equal(s.patches, other.patches) && maps.Equal(s.rowSums, other.rowSums)
}

func (s *scene) addWhole(p *picture) {
	if whole := (patch{picture: p}); !slices.Contains(s.patches, whole) {
		s.patches = append(s.patches, whole)
	}
}

// addRow adds a patch one row high, joining it to the patch above if they match.
func (s *scene) addRow(row patch, line string) {
	if s.setup.behindTmux {
		if s.rowSums == nil {
			s.rowSums = map[int]uint32{}
		}
		s.rowSums[row.area.Min.Y] = crc32.ChecksumIEEE([]byte(line))
	}
	for i, above := range s.patches {
		if _, next := above.cut(image.Pt(0, above.area.Dy())); next.picture == row.picture && next.first == row.first &&
			next.area.Min == row.area.Min && next.area.Max.X == row.area.Max.X {
			s.patches[i].area.Max.Y++
			return
		}
	}
	s.patches = append(s.patches, row)
}

// rowsDiffer reports whether any text on p's rows differs between two scenes.
func (s *scene) rowsDiffer(other *scene, p patch) bool {
	for y := p.area.Min.Y; y < p.area.Max.Y; y++ {
		if s.rowSums[y] != other.rowSums[y] {
			return true
		}
	}
	return false
}

// cut splits a patch after offset.X columns or, if that is zero, offset.Y rows.
func (p patch) cut(offset image.Point) (head, tail patch) {
	head, tail = p, p
	tail.area.Min, tail.first = p.area.Min.Add(offset), p.first.Add(offset)
	if offset.X > 0 {
		head.area.Max.X = tail.area.Min.X
	} else {
		head.area.Max.Y = tail.area.Min.Y
	}
	return head, tail
}

func (p patch) pixels() image.Image {
	cell := p.picture.look.cell
	return p.picture.pixels.SubImage(image.Rectangle{
		Min: inPixels(p.first, cell),
		Max: inPixels(p.first.Add(p.area.Size()), cell),
	})
}
