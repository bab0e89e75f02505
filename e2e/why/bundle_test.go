package why_test

import (
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestABundleIsReadAndVerifiedWithoutOmicos(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.shell("echo genes > ../genes.txt; head -c 11000000 /dev/zero > big.bin; echo hunter2 > token.txt")
	s.Must("data", "import", s.Path("../genes.txt"), ".")
	s.WriteNotebook("n.ipynb", "python3", "#tags: parameters\napi_key = ''\nleast = 1\nfrom pathlib import Path",
		"url = 'https://data.example/x?X-Amz-Signature=hunter2'; Path('token.txt').read_text()\nsize = len(Path('big.bin').read_bytes()) * least",
		"Path('50% #1.txt').write_text(Path('genes.txt').read_text() + str(size))")
	s.Must("run", "n.ipynb", "-p", "api_key", "hunter2", "-p", "least", "2")
	testenv.Contains(t, s.Must("bundle", "50% #1.txt", "-o", "out"), "2 files", "big.bin, since it is over 10", "token.txt, since it may hold a secret")
	t.Log(s.Read("out/README.md"))
	s.shell("cd out && sha256sum -c SHA256SUMS && ! grep -r hunter2 . && cd .. && sha256sum -c out/REFERENCED.sha256")
	script, _ := filepath.Abs("testdata/read_crate.py")
	read := testenv.Finish(s.Command(testenv.Python(t, testenv.Full), script, "out"))
	read.Expect(t, 0)
	testenv.Contains(t, read.Stdout, "Import:  -> genes.txt", "big.bin", "genes.txt, least, size -> 50% #1.txt", "token.txt -> size")

	s.Fails(1, []string{"out exists"}, "bundle", "50% #1.txt", "-o", "out")
	s.shell("rm genes.txt; echo other > genes.txt")
	testenv.Contains(t, s.Must("bundle", "50% #1.txt", "--all-inputs"), "genes.txt, since the file is no longer this version")
	equal(t, s.Exists("50% #1.crate/files/big.bin"), true)
	equal(t, strings.Contains(s.Read("50% #1.crate/SHA256SUMS"), "genes.txt"), false)
}
