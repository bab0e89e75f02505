package draw

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
	"omicos/ui/theme"
)

func TestAColumnScrollsLikeItsRowsLaidEndToEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		heights := rapid.SliceOfN(rapid.IntRange(0, 5), 0, 8).Draw(t, "heights")
		column := Column{len(heights), func(item int) int { return heights[item] }}
		var rows []Place
		for item, height := range heights {
			for row := range height {
				rows = append(rows, Place{item, row})
			}
		}
		total := len(rows)
		rows = append(rows, Place{Item: len(heights)})
		top, by, window := rapid.IntRange(0, total).Draw(t, "top"), rapid.IntRange(-20, 20).Draw(t, "by"), rapid.IntRange(1, 9).Draw(t, "window")
		expect := func(what string, got Place, row int) {
			if want := rows[max(0, min(row, total))]; got != want {
				t.Fatalf("%s gave %v, want %v", what, got, want)
			}
		}
		expect("Move", column.Move(rows[top], by), top+by)
		expect("Settle", column.Settle(rows[top], window), min(top, total-window))
		if target := rapid.IntRange(0, total).Draw(t, "target"); target < total {
			at := rows[target]
			expect("Reveal", column.Reveal(rows[top], window, at.Item, at.Row, at.Row+1), min(max(top, target+1-window), target))
		}
	})
}

func TestBoxesStayRectangularOverWideAndColouredText(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", " ", "基", "e\u0301", "\x1b[31m因\x1b[m"}), 0, 30), func(parts []string) string {
		return strings.Join(parts, "")
	})
	box := func(t *rapid.T, width, height int) Block {
		frame := Box{Title: text.Draw(t, "title"), Status: text.Draw(t, "status"), Position: text.Draw(t, "position"), Width: width, Height: height}
		return frame.Around(theme.Default(), Block{Rows: rapid.SliceOfN(text, 0, 5).Draw(t, "rows")})
	}
	rapid.Check(t, func(t *rapid.T) {
		const width, height = 24, 6
		screen, x := box(t, width, height), rapid.IntRange(0, 12).Draw(t, "x")
		top := box(t, rapid.IntRange(2, width-x).Draw(t, "width"), 3)
		screen.Cover(x, 1, top)
		for y, row := range screen.Rows {
			before, _, covered := strings.Cut(row, top.Rows[max(0, min(y-1, 2))])
			if ansi.StringWidth(row) != width || y >= 1 && y <= 3 && (!covered || ansi.StringWidth(before) > x) {
				t.Fatalf("row %d is %q", y, row)
			}
		}
	})
}
