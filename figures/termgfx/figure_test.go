package termgfx

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

// offscreen has 10×20 cells, a 400×200 figure "plot", and a file for a terminal.
func offscreen(t *testing.T, protocol Protocol) *Graphics {
	file, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	must(t, err)
	g := newGraphics(file, file, protocol, func(string) string { return "" })
	t.Cleanup(func() {
		must(t, g.Close())
		must(t, file.Close())
	})
	g.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	must(t, g.Add("plot", Image{Data: plot(t, 400, 200)}))
	return g
}

// drawn returns the frame for screen once all its pictures are ready.
func drawn(g *Graphics, screen string) string {
	for {
		frame := g.Frame(screen)
		if len(g.worker.jobs) == 0 {
			return frame
		}
		g.Update(g.worker.next())
	}
}

func TestFit(t *testing.T) {
	g, data := offscreen(t, Blocks), plot(t, 400, 200)
	for _, c := range []struct {
		display     Image
		limit, want Size
	}{
		{Image{}, Size{100, 100}, Size{40, 10}},
		{Image{}, Size{20, 100}, Size{20, 5}},
		{Image{}, Size{100, 2}, Size{8, 2}},
		{Image{}, Size{0, 9}, Size{}},
		{Image{Width: 200}, Size{100, 100}, Size{20, 5}},
		{Image{Height: 400}, Size{100, 100}, Size{80, 20}},
		{Image{Width: 1 << 40, Height: 1 << 40}, Size{1000, 1000}, Size{maxCells, 75}},
	} {
		c.display.Data = data
		must(t, g.Add("plot", c.display))
		if got := g.Fit("plot", c.limit); got != c.want {
			t.Errorf("%d×%d in %v: got %v, want %v", c.display.Width, c.display.Height, c.limit, got, c.want)
		}
	}
}

func TestFrameKeepsTheWidthHoweverRowsAreCut(t *testing.T) {
	g := offscreen(t, Sixel)
	rows := g.Rows("plot", Size{40, 10}, 0, 10)
	cut := rapid.Custom(func(t *rapid.T) string {
		left := rapid.IntRange(0, 39).Draw(t, "left")
		return ansi.Cut(rapid.SampledFrom(rows).Draw(t, "row"), left, rapid.IntRange(left, 40).Draw(t, "right"))
	})
	text := rapid.SampledFrom([]string{"a", "细胞", "\x1b[31m", "\x1b[m", "\U00100000", "\U00100000\u033f\u033f\u033f\u033f"})
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOf(rapid.OneOf(cut, text)).Draw(t, "pieces"), "") + "."
		frame := drawn(g, line)
		if _, _, _, found := g.views.cutRun(frame); found || ansi.StringWidth(frame) != ansi.StringWidth(line) {
			t.Fatalf("%q became %q", line, frame)
		}
	})
}

func TestTextAfterAFigureKeepsItsStyle(t *testing.T) {
	g := offscreen(t, Blocks)
	frame := drawn(g, "\x1b[1m\x1b[m\x1b[31m"+g.Rows("plot", Size{4, 1}, 0, 1)[0]+"red")
	if !strings.HasSuffix(frame, "\x1b[m\x1b[31mred") {
		t.Errorf("got %q", frame)
	}
}

func TestWithoutColourFiguresAreDots(t *testing.T) {
	g := offscreen(t, Auto)
	g.Update(tea.ColorProfileMsg{Profile: colorprofile.ASCII})
	if frame := drawn(g, g.Rows("plot", Size{40, 10}, 9, 10)[0]); !strings.Contains(frame, "⣿") {
		t.Errorf("got %q", frame)
	}
}

func TestDamagedAndRemovedFigures(t *testing.T) {
	g := offscreen(t, Sixel)
	must(t, g.Add("plot", Image{Data: plot(t, 400, 200)[:100]}))
	row := g.Rows("plot", Size{40, 10}, 0, 1)[0]
	if frame := drawn(g, row); !strings.Contains(frame, "damaged image") {
		t.Errorf("damaged: %q", frame)
	}
	g.Remove("plot")
	if frame := ansi.Strip(drawn(g, row)); frame != strings.Repeat(" ", 40) {
		t.Errorf("removed: %q", frame)
	}
}

func TestZoomStaysInsideTheFigureAndWindow(t *testing.T) {
	g := offscreen(t, Blocks)
	rapid.Check(t, func(t *rapid.T) {
		pan := rapid.Float64Range(-9, 9)
		z := Zoom{}.Times(rapid.Float64Range(0, 99).Draw(t, "factor")).Pan(pan.Draw(t, "x"), pan.Draw(t, "y"))
		window := Size{rapid.IntRange(1, 90).Draw(t, "cols"), rapid.IntRange(1, 30).Draw(t, "rows")}
		rows := g.Zoomed("plot", window, z)
		_, r, _, _ := g.views.cutRun(rows[0])
		if crop := r.view.crop; crop.Empty() || !crop.In(image.Rect(0, 0, 400, 200)) || r.width > window.Cols || len(rows) > window.Rows {
			t.Fatalf("%v in %d×%d cells", crop, r.width, len(rows))
		}
	})
	_, r, _, _ := g.views.cutRun(g.Zoomed("plot", Size{40, 10}, Zoom{}.Times(2).Pan(9, -9))[0])
	if r.view.crop != image.Rect(200, 0, 400, 100) {
		t.Errorf("the top right quarter is %v", r.view.crop)
	}
}

func TestTheCacheIsBoundedButKeepsWhatIsOnScreen(t *testing.T) {
	shown := &picture{view: view{figure: &figure{}}, bytes: maxCacheBytes / 4}
	cache := pictureCache{onScreen: map[*picture]bool{shown: true}}
	cache.add(shown)
	for range 10 {
		cache.add(&picture{view: shown.view, bytes: shown.bytes})
	}
	if len(cache.pictures) != 4 || cache.pictures[0] != shown {
		t.Errorf("kept %d pictures", len(cache.pictures))
	}
}

func TestParseProtocol(t *testing.T) {
	for name, want := range map[string]Protocol{"": Auto, "auto": Auto, "kitty": Kitty, "sixel": Sixel, "iTerm2": ITerm2, "blocks": Blocks} {
		if got, err := ParseProtocol(name); got != want || err != nil {
			t.Errorf("%q: %v, %v", name, got, err)
		}
	}
	if _, err := ParseProtocol("png"); err == nil {
		t.Error("png was accepted")
	}
}
