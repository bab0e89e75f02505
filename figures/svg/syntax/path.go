package syntax

import "omicos/figures/svg/shape"

// MaxSegments is the most that one path may have.
const MaxSegments = 2_000_000

// Path reads path data, reusing the memory of buffer. It gives up as soon as it
// has more than [MaxSegments].
func Path(text string, buffer shape.Path) (shape.Path, bool) {
	p := pathReader{scanner: scanner{text: text}, path: buffer[:0]}
	for p.more() {
		command := p.previous
		switch letter := p.text[0]; {
		case letter >= 'A':
			command, p.text = letter, p.text[1:]
		case command == 'M':
			command = 'L'
		case command == 'm':
			command = 'l'
		case lower(command) == 'z':
			return p.path, false
		}
		if len(p.path) == 0 && lower(command) != 'm' || len(p.path) > MaxSegments {
			return p.path, false
		}
		p.read(command)
		p.previous = command
	}
	return p.path, !p.failed
}

type pathReader struct {
	scanner
	path                   shape.Path
	previous               byte
	start, origin, control shape.Point
}

func lower(letter byte) byte { return letter | 0x20 }

func (p *pathReader) read(command byte) {
	at := p.path.End()
	if p.origin = (shape.Point{}); command == lower(command) {
		p.origin = at
	}
	switch lower(command) {
	case 'm':
		p.start = p.point()
		p.path.MoveTo(p.start)
	case 'l':
		p.path.LineTo(p.point())
	case 'h':
		p.path.LineTo(shape.Point{X: p.origin.X + p.number(), Y: at.Y})
	case 'v':
		p.path.LineTo(shape.Point{X: at.X, Y: p.origin.Y + p.number()})
	case 'c':
		p.cubic(p.point())
	case 's':
		p.cubic(p.mirrored('c', 's'))
	case 'q':
		p.quad(p.point())
	case 't':
		p.quad(p.mirrored('q', 't'))
	case 'a':
		p.path.ArcTo(shape.Point{X: p.number(), Y: p.number()}, radians(p.number()), p.flag(), p.flag(), p.point())
	case 'z':
		p.path.CloseAt(p.start)
	default:
		p.failed = true
	}
}

func (p *pathReader) cubic(first shape.Point) {
	p.control = p.point()
	p.path.CubicTo(first, p.control, p.point())
}

func (p *pathReader) quad(control shape.Point) {
	p.control = control
	p.path.QuadTo(control, p.point())
}

// mirrored returns the control point that carries on a curve of the same kind.
func (p *pathReader) mirrored(full, short byte) shape.Point {
	if previous := lower(p.previous); previous == full || previous == short {
		return p.path.End().Mul(2).Sub(p.control)
	}
	return p.path.End()
}

func (p *pathReader) point() shape.Point {
	return p.origin.Add(shape.Point{X: p.number(), Y: p.number()})
}

// flag reads one digit, since nothing need part it from the next number.
func (p *pathReader) flag() bool {
	if !p.more() || p.text[0] != '0' && p.text[0] != '1' {
		p.failed = true
		return false
	}
	set := p.text[0] == '1'
	p.text = p.text[1:]
	return set
}
