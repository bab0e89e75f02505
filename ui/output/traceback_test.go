package output

import (
	"testing"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/pane"
	"omicos/ui/theme"
)

func TestOnlyFramesOfInstalledPackagesAreFolded(t *testing.T) {
	got := ansi.Strip(foldFrames(&pane.Env{Theme: theme.Default()}, []string{
		"Cell In[4], line 1",
		"File \x1b[32m/env/site-packages/scanpy/tools/rank.py:9\x1b[39m, in rank\n--> 9 x",
		"  File \"pandas/_libs/index.pyx\", line 3",
		"File ~/study/helpers.py:2, in mine",
		"  File \"/usr/lib/python3/dist-packages/six.py\", line 1",
		"File /env/site-packages/a.py is the message",
	}, "p"))
	want := "Cell In[4], line 1\n⋯ frames in scanpy, pandas: 2; p shows them\nFile ~/study/helpers.py:2, in mine\n" +
		"⋯ frames in six: 1; p shows them\nFile /env/site-packages/a.py is the message\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
