package termgfx

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"omicos/figures/termgfx/raster"
)

// worker draws pictures off the UI loop, one at a time. Only View knows what is
// visible, and it cannot return a command; so a command is always waiting here.
type worker struct {
	jobs chan job // holds only the latest, so figures scrolled past are skipped
	done chan struct{}

	// The viewer draws one figure over and over, so that one stays decoded.
	zoomed  *figure
	decoded image.Image
}

type job struct {
	picture *picture
	file    raster.File // a copy, since the figure may be removed meanwhile
}

type drawnMsg struct{ picture *picture }

func newWorker() *worker { return &worker{jobs: make(chan job, 1), done: make(chan struct{})} }

func (w *worker) request(p *picture) {
	w.cancel()
	w.jobs <- job{picture: p, file: p.view.figure.file}
}

func (w *worker) cancel() {
	select {
	case <-w.jobs:
	default:
	}
}

func (w *worker) stop() { close(w.done) }

// next is the command that waits for a job and does it.
func (w *worker) next() tea.Msg {
	select {
	case <-w.done:
		return nil
	case j := <-w.jobs:
		if src, err := w.decode(j); err != nil {
			j.picture.explain(err)
		} else {
			j.picture.draw(src)
		}
		return drawnMsg{j.picture}
	}
}

func (w *worker) decode(j job) (image.Image, error) {
	v := j.picture.view
	if v.figure == w.zoomed {
		return w.decoded, nil
	}
	w.zoomed, w.decoded = nil, nil
	src, err := j.file.Decode()
	if err == nil && v.zoomed {
		w.zoomed, w.decoded = v.figure, src
	}
	return src, err
}
