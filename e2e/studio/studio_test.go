package studio

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"omicos/figures/studio"
	"omicos/internal/testenv"
	"omicos/store"
)

func TestSaveReviewAndExport(t *testing.T) {
	p := project(t)
	p.Must("exec", "-l", "r", "plot(1:3)")
	capture := captured(p)[0]
	tool := func(more string) []string {
		figure := fmt.Sprintf(`{"operationId": "one", "source": {"executionId": %q, "artifactId": "figure-1"}, %s}`, capture.ExecutionID, more)
		return []string{"call", "omicos_figure_save", fmt.Sprintf(`{"figure_json": %q}`, figure)}
	}
	var saved, again studio.Figure
	p.JSON(&saved, tool(`"title": "First", "caption": "Old words"`)...)
	if p.JSON(&again, tool(`"title": "First", "caption": "Old words"`)...); again.Digest != saved.Digest {
		t.Error("a retry saved the figure twice")
	}
	p.Fails(1, []string{"already used"}, tool(`"title": "Other"`)...)
	p.Fails(1, []string{"artifact"}, tool(`"title": "First", "artifact": {"path": "x"}`)...)
	testenv.Contains(t, p.Must("call", "omicos_figure_state", `{"candidates": true}`), capture.Artifact.SHA256)

	review := func(state, revision string) []string {
		return []string{"figure", "review", saved.ID[:8], state, "--revision", revision, "--note", "Seen"}
	}
	p.Fails(1, []string{"terminal"}, review("approved", "1")...)
	p.AtTerminal("", review("approved", "1")...).Expect(t, 0)
	testenv.Contains(t, p.Must("figure", "save", saved.ID, "--caption", "New words"), "revision 3: draft")
	p.AtTerminal("", review("approved", "2")...).Expect(t, 1, "at revision 3")
	if old := show(p, saved.ID, 2).Figure; old.Caption != "Old words" || old.Review.AssessedDigest != saved.Digest {
		t.Error("the approved revision is now", old)
	}

	p.Must("figure", "export", saved.ID, "out/", "--revision", "2")
	var provenance studio.Provenance
	if err := json.Unmarshal([]byte(p.Read("out/first.png.provenance.json")), &provenance); err != nil ||
		provenance.Figure.Review.State != studio.Approved || store.Hash([]byte(p.Read("out/first.png"))) != capture.Artifact.SHA256 {
		t.Error("the export is not that of revision 2:", err)
	}
	p.Write("mine.png", "mine")
	p.Fails(1, []string{"exists already", "--force"}, "figure", "export", saved.ID, "mine.png")

	original, path := p.Read(capture.Artifact.Path), p.Path(capture.Artifact.Path)
	p.Write(capture.Artifact.Path, original[:len(original)-1]+"!")
	p.Fails(1, []string{"has changed"}, "figure", "export", saved.ID, "changed.png")
	p.AtTerminal("", review("approved", "3")...).Expect(t, 1, "has changed")
	if os.Remove(path) != nil || os.Symlink(p.Path("out/first.png"), path) != nil {
		t.Fatal("cannot put a link in the figure's place")
	}
	p.Fails(1, []string{"cannot be read"}, "figure", "export", saved.ID, "changed.png")
	p.AtTerminal("", review("withdrawn", "3")...).Expect(t, 0)
	if p.Exists("changed.png") {
		t.Error("a refused export left a file")
	}
}
