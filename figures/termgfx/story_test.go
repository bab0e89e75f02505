package termgfx

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
)

var (
	sixelTerminal = replies{"foot(1.20)", "62;4"}
	kittyTerminal = replies{"kitty(0.41.1)", "62"}
	oldKitty      = replies{"kitty(0.26.5)", "62"}
	iTerm         = replies{"iTerm2 3.5.0", "62;4"}
)

func sixelAt(col, row, cols, rows int) string {
	return fmt.Sprintf("%s%s\x1bP0;1q\"1;1;%d;%d#", ansi.SaveCursor, ansi.CursorPosition(col+1, row+1), 10*cols, 20*rows)
}

func TestSixelFollowsDialogsAndScrolling(t *testing.T) {
	r := newRig(t, Auto, sixelTerminal)
	r.await(sixelAt(2, 2, 20, 8))
	r.press("d")
	r.await("Save?", sixelAt(2, 2, 20, 7), sixelAt(2, 9, 15, 1))
	r.press("d")
	r.await(sixelAt(2, 2, 20, 8))
	r.press("j")
	received, _ := r.await(sixelAt(2, 0, 20, 5))
	if strings.Contains(received, markerStart) || strings.IndexByte(received, standInLead) >= 0 {
		t.Error("a marker or stand-in reached the terminal")
	}
}

func TestAHiddenFigureIsOverwritten(t *testing.T) {
	r := newRig(t, Auto, sixelTerminal)
	r.await(sixelAt(2, 2, 20, 8))
	r.press("h")
	if _, screen := r.await(strings.Repeat("  hidden |\n", 8)); strings.Contains(screen, "▀") {
		t.Errorf("the screen is\n%s", screen)
	}
}

func TestTypingBesideAFigureSendsNoImage(t *testing.T) {
	for terminal, end := range map[replies]string{
		sixelTerminal: ansi.RestoreCursor, oldKitty: ansi.RestoreCursor, iTerm: ansi.RestoreCursor,
		kittyTerminal: string(kitty.Placeholder),
	} {
		t.Run(terminal.name, func(t *testing.T) {
			r := newRig(t, Auto, terminal)
			r.await(end)
			r.press("a")
			r.await(" |a")
			r.press("b")
			r.await(" |ab")
			r.gfx.output.paint() // whatever is due, without waiting for its timer
			r.sync()
			if received, _ := r.state(); len(received) > 300 {
				t.Errorf("one key sent %d bytes: %.300q", len(received), received)
			}
		})
	}
}

func TestKittyImagesAreSentOnceAndReleased(t *testing.T) {
	r := newRig(t, Auto, kittyTerminal)
	received, _ := r.await(string(kitty.Placeholder))
	upload := regexp.MustCompile(`i=(\d+),U=1,c=20,r=8,a=T`).FindStringSubmatch(received)
	if upload == nil {
		t.Fatal("placeholders came before their image")
	}
	r.press("j")
	r.await(string(kitty.Placeholder))
	if received, _ := r.state(); strings.Contains(received, "a=T") {
		t.Error("scrolling sent the image again")
	}
	r.press("q")
	r.await("i=" + upload[1] + ",d=I,a=d")
}

func TestOldKittyDeletesAPlacementThatLeaves(t *testing.T) {
	r := newRig(t, Auto, oldKitty)
	received, _ := r.await("C=1,c=20,r=8,a=T")
	id := regexp.MustCompile(`i=\d+`).FindString(received)
	r.press("j")
	r.await(id+",d=I,a=d", "C=1,c=20,r=5,a=T")
}

func TestITerm2GetsACroppedFile(t *testing.T) {
	r := newRig(t, Auto, iTerm)
	r.await("\x1b[3;3H\x1b]1337;File=", "width=20;height=8;preserveAspectRatio=0;inline=1:iVBOR")
	r.press("j")
	r.await("width=20;height=5;")
}

func TestASilentTerminalGetsHalfBlocks(t *testing.T) {
	r := newRig(t, Auto, replies{})
	if received, _ := r.await("title", "▀▀▀"); strings.Contains(received, "\x1b_") || strings.Contains(received, "\x1bP") {
		t.Error("a string sequence was sent, which some terminals print")
	}
}

func TestQuittingBeforeTheRepliesLeavesNothingForTheShell(t *testing.T) {
	r := newRig(t, Auto, replies{})
	r.await(ansi.RequestPrimaryDeviceAttributes)
	r.press("q")
	// Bubble Tea takes the reply to our query for the reply to its own.
	r.await(ansi.RequestPrimaryDeviceAttributes)
	r.press("\x1b[?62c")
	r.await("\x1b[5n")
	r.press("\x1b[?62c\x1b[0n")
	must(t, <-r.done)

	r.press("ls")
	left := make([]byte, 2)
	if _, err := io.ReadFull(r.tty, left); err != nil || string(left) != "ls" {
		t.Errorf("the shell read %q, %v", left, err)
	}
}
