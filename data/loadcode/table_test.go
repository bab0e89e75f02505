package loadcode

import (
	"os"
	"testing"

	"omicos/internal/testenv"
	"omicos/kernel"
)

func TestRKeepsALoneLetterAndALongID(t *testing.T) {
	root := t.TempDir()
	request := Request{Path: root + "/mice.csv", Root: root, Dir: root, Language: kernel.R}
	_ = os.WriteFile(request.Path, []byte("chip,sex,treated\n12345678901234567891,F,T\n12345678901234567892,F,F\n"), 0o600)
	code, err := Write(t.Context(), request)
	if got := run(t, root, testenv.Program(t, "Rscript"), "-e", code+"\ncat(mice$chip[2], mice$sex, mice$treated)"); err != nil || got != "12345678901234567892 F F TRUE FALSE" {
		t.Fatalf("got %q from\n%s: %v", got, code, err)
	}
}
