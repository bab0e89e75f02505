package draw

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestChineseFillsItsRows(t *testing.T) {
	const text = "! 这是 HTML 页面，不是表格；下载（可能）失败了，或需要 login。"
	if got := strings.Join(Wrap(text, 24), "|"); got != "! 这是 HTML 页面，不是表|格；下载（可能）失败了，|或需要 login。" {
		t.Errorf("the rows are %s", got)
	}
	for width := 8; width < 70; width++ {
		rows := Wrap(text, width)
		for _, row := range rows {
			if ansi.StringWidth(row) > width || strings.IndexAny(row, closing) == 0 || strings.TrimRight(row, opening) != row {
				t.Errorf("at width %d, a row is %q", width, row)
			}
		}
		if got := strings.Join(rows, ""); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Errorf("at width %d, the text is %q", width, got)
		}
	}
}
