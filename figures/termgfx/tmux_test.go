package termgfx

import (
	"image"
	"slices"
	"strings"
	"testing"

	"omicos/figures/termgfx/detect"
)

func TestSixelIsRepaintedWhenTmuxDropsIt(t *testing.T) {
	p := patch{area: image.Rect(0, 2, 9, 4)}
	sceneWith := func(rowSums map[int]uint32) *scene {
		return &scene{setup: setup{look: look{method: detect.Sixel, behindTmux: true}}, patches: []patch{p}, rowSums: rowSums}
	}
	for _, c := range []struct {
		changedRow int
		frame      string
		want       bool
	}{
		{3, "\x1b[4;30Hx", false},
		{3, "\x1b[4;30H\x1b[K", true},
		{7, "\x1b[8;30H\x1b[K", false},
		{7, "\x1b[8H\x1b[2L", true},
	} {
		o := &output{scene: sceneWith(map[int]uint32{c.changedRow: 1})}
		if got := o.lost(p, sceneWith(nil), markers{}, []byte(c.frame)); got != c.want {
			t.Errorf("%q: lost is %v", c.frame, got)
		}
	}
}

func TestImagesAreSentAgainOnceTmuxStopsDiscarding(t *testing.T) {
	var w tmuxWatch
	for i, step := range []struct {
		discarded, resends int
		again              bool
	}{{0, 0, false}, {500, 0, true}, {900, 0, true}, {900, 1, true}, {900, 1, false}} {
		if again := w.finishAudit(step.discarded) != nil; again != step.again || w.resends != step.resends {
			t.Fatalf("audit %d: again %v, resends %d", i, again, w.resends)
		}
	}
}

func TestPassthroughCarriesThePositionInTheOuterTerminal(t *testing.T) {
	s := setup{look: look{method: detect.ITerm2, cell: image.Pt(10, 20), behindTmux: true}, paneOrigin: image.Pt(40, 1)}
	p := &picture{look: s.look, pixels: image.NewRGBA(image.Rect(0, 0, 20, 20))}
	got := s.encode(patch{picture: p, area: image.Rect(2, 2, 4, 3)})
	if !strings.HasPrefix(got, "\x1bPtmux;\x1b\x1b7\x1b\x1b[4;43H\x1b\x1b]1337;File=") {
		t.Errorf("got %.60q", got)
	}
}

func TestDoctorNamesWhatToChangeInTmux(t *testing.T) {
	terminal := detect.Terminal{InTmux: true, Answered: true, Tmux: detect.Tmux{Version: "3.3a", Client: "1", Outer: "XTerm(379)"}}
	found := findings(terminal, detect.Auto)
	for name, fix := range map[string]string{"graphics": "--enable-sixel", "cell size": "SSH client", "tmux extended-keys": "extended-keys on"} {
		if !slices.ContainsFunc(found, func(f Finding) bool { return f.Name == name && f.Problem != "" && strings.Contains(f.Fix, fix) }) {
			t.Errorf("no %s finding with %q in %+v", name, fix, found)
		}
	}
}
