package termgfx

import tea "charm.land/bubbletea/v2"

// worker draws pictures off the UI loop, one at a time. Only View knows what is
// visible, and it cannot return a command; so a command is always waiting here.
type worker struct {
	jobs chan job // holds only the latest, so figures scrolled past are skipped
	done chan struct{}

	// The viewer draws one figure over and over, so that one stays decoded.
	zoomed  *figure
	decoded painter
}

type job struct {
	picture *picture
	file    source // a copy, since the figure may be removed meanwhile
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
		if paint, err := w.decode(j); err != nil {
			j.picture.explain(err)
		} else {
			j.picture.draw(paint)
		}
		return drawnMsg{j.picture}
	}
}

func (w *worker) decode(j job) (painter, error) {
	v := j.picture.view
	if v.figure == w.zoomed {
		return w.decoded, nil
	}
	w.zoomed, w.decoded = nil, nil
	paint, err := j.file.load()
	if err == nil && v.zoomed {
		w.zoomed, w.decoded = v.figure, paint
	}
	return paint, err
}
