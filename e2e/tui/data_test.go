package tui

import (
	"bytes"
	"crypto/md5"
	"encoding/pem"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"omicos/internal/testenv"
)

// finds selects a file in the Data pane.
func (u user) finds(query, name string) user {
	u.t.Helper()
	return u.press("/").sees("Search for a file").press(query).sees("1/1").press(enter).loses("Search for a file").sees("╭ " + name)
}

func TestDataPanePreviewsWhateverTheOwnerCanRead(t *testing.T) {
	p := python(t, "1")
	var picture bytes.Buffer
	slope := image.NewGray(image.Rect(0, 0, 200, 100))
	for i := range slope.Pix {
		slope.Pix[i] = byte(i / 80)
	}
	_ = png.Encode(&picture, slope)
	p.Write("figures/umap.png", picture.String())
	p.Write("../scratch/run7/notes.md", "lane 2 failed\x1b[2J\n")
	p.Write(".hidden", "")
	_, _ = os.Symlink("../scratch", p.Path("raw")), syscall.Mkfifo(p.Path("pipe.csv"), 0o600)

	u := workbench(p, small).sees("2 Data").press("2").sees("▸ figures", "▸ raw", "1/4").loses(".hidden")
	u.press(".").sees(".hidden").loses(".omicos-lab")
	u.finds("r7notes", "notes.md").sees(`lane 2 failed\x1b[2J`, "18 B")
	p.Write("../scratch/run7/notes.md", "lane 2 mended\n")
	p.Write("../scratch/run7/new.bin", "\x00")
	u.sees("lane 2 mended", "new.bin").press(enter).sees("y copy").press(esc).sees("I import")
	u.finds("umap", "umap.png").until("a picture", func(screen string) bool { return strings.ContainsAny(screen, "▀▄") })
	u.finds("pipe", "pipe.csv").sees("no viewer")
	u.press("-").sees("▸ scratch", "▸ study").press(esc).sees("╭ study")
	u.finds("ipynb", "a.ipynb").press(enter).sees("^R run")
}

func TestLoadingCodeGoesIntoTheNotebookUnrun(t *testing.T) {
	p := python(t)
	p.Write("data/cell counts.tsv", "sample\tcells\n007\t12\n")
	p.Write("analysis/x", "")
	p.WriteNotebook("analysis/b.ipynb", "python3", "1")
	u := workbench(p, tall, "analysis/b.ipynb").sees("^R run").press("2").finds("counts", "cell counts.tsv").sees("007", "i load")
	u.press("i").sees(`"../data/cell counts.tsv"`, "is not run").press(enter).sees("^R run", "cell_counts = pd.read_csv(")
	testenv.Contains(t, p.Must("history", "--json"), "[]")
	u.press(ctrl('e')).sees("✓")
	testenv.Contains(t, p.Must("exec", "cell_counts['sample'][0]"), "'007'")
}

func TestLoadingCodeIsInTheNotebooksLanguage(t *testing.T) {
	p := python(t)
	p.Write("counts.csv", "gene;n\nA;1,5\n")
	p.WriteNotebook("b.ipynb", "ir", "1")
	u := workbench(p, tall, "b.ipynb").sees("^R run").press("2").finds("counts", "counts.csv")
	u.press("i").sees("counts <- read.csv(").press(enter).sees("^R run").press(ctrl('e')).sees("✓")
	testenv.Contains(t, p.Must("exec", "--language", "r", "counts$n * 2"), "[1] 3")
}

func TestTheDataPaneOpensALiveAnnData(t *testing.T) {
	p := python(t, "import anndata, numpy\npbmc = anndata.AnnData(numpy.zeros((17, 3)))")
	u := open(p, tall).press("2").sees("I import").press("A").sees("holds no AnnData")
	u.press("1").sees("^R run").press(ctrl('e')).sees("✓").press("2").sees("I import").press("A").sees("pbmc", "17")
}

func TestImportsAreStartedAndFollowedInThePane(t *testing.T) {
	p := python(t)
	data := bytes.Repeat([]byte("ACGT"), 1<<20)
	var stalls atomic.Bool
	stalls.Store(true)
	web := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", `"1"`); !stalls.Swap(false) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
			return
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		_, _ = w.Write(data[:len(data)/2])
		<-r.Context().Done()
	}))
	defer web.Close()
	defer web.CloseClientConnections()
	p.Write("../site.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})))
	p.Write("../run/one.txt", "1")
	p.Write("../run/two.txt", "2")
	p.Env = append(p.Env, "SSL_CERT_FILE="+p.Path("../site.pem"))

	u := workbench(p, small).sees("2 Data").press("2").sees("a.ipynb")
	u.press("I").sees("Import files").paste("../run/*.txt").press(ctrl('s')).sees("matches its source", "one.txt", "two.txt")
	u.press("I").sees("Import files").paste("../run/one.txt").press(ctrl('s')).sees("already exists").press(esc, esc).loses("Import files")
	u.press("D").sees("URL or list").paste(web.URL+"/reads.bin?sig=SECRET").press(down, down, down).paste(fmt.Sprintf("%x", md5.Sum(data)))
	u.press(ctrl('s')).sees("Servers: "+web.URL, "1 of 1 files").press(enter).sees("━━━━─", "/s", " left", "1 under way")
	u.press(tab, "p").sees("paused at 2.1 MB").press("r").sees("verified against its sum").press(enter).sees("SHA-256", "/reads.bin")
	if strings.Contains(u.Screen(), "SECRET") || p.Read("reads.bin") != string(data) {
		t.Errorf("the file is wrong, or the screen is\n%s", u.Screen())
	}
}

func TestLoadingCodeAsksForANotebookIfNoneIsOpen(t *testing.T) {
	p := python(t, "1")
	p.Write("counts.csv", "gene,n\nCD3E,7\n")
	p.Write("qc/notes.txt", "")
	u := workbench(p, small).sees("2 Data").press("2").finds("counts", "counts.csv").press("i").sees("a new notebook")
	u.press("?").sees("Put the code into the notebook").press(esc, enter).sees("untitled.ipynb").press("qc/first", enter)
	u.sees(`"../counts.csv"`, "1/1").press(enter, "#typed").sees("#typed")
	u.press(ctrl('s')).sees("Saved qc/first.ipynb")
	if sources := sourcesOf(p, "qc/first.ipynb"); len(sources) != 1 || !strings.HasSuffix(sources[0], "#typed") {
		t.Errorf("saved %q", sources)
	}
}
