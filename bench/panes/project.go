package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"omicos/e2e/tui/stock"
)

// sizes say how much of each thing a project holds.
type sizes struct{ notebooks, files, receipts, records, approvals, pipelines, runs, figures, saved, assemblies int }

func timesUsual(n int) sizes {
	return sizes{
		notebooks: 30 * n, files: 1000 * n, receipts: 5000 * n, records: 300 * n, approvals: 1000 * n,
		pipelines: 5 * n, runs: 30 * n, figures: 200 * n, saved: 10 * n, assemblies: 3 * n,
	}
}

// project is a filled project in a home of its own.
type project struct {
	sizes
	omicos, home string
}

func (p project) folder() string { return filepath.Join(p.home, "study") }

func (p project) command(arguments ...string) *exec.Cmd {
	command := exec.Command(p.omicos, arguments...)
	command.Dir = p.folder()
	command.Env = []string{"HOME=" + p.home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8"}
	return command
}

// must panics, so that the host is still stopped.
func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func output(command *exec.Cmd) []byte {
	printed, err := command.CombinedOutput()
	if err != nil {
		log.Panicf("%s: %v\n%s", command, err, printed)
	}
	return printed
}

func (p project) write(name, content string) {
	path := filepath.Join(p.folder(), name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o600))
}

func (p project) fill() {
	p.write("omicos.toml", "")
	p.addFiles()
	output(exec.Command("go", "run", "./bench/ledger", p.folder(), strconv.Itoa(p.receipts), strconv.Itoa(p.records), strconv.Itoa(p.approvals)))
	p.addRuns()
	p.addFigures()
}

func (p project) addFiles() {
	for n := range p.files {
		p.write(fmt.Sprintf("counts/sample%05d.csv", n), fmt.Sprintf("gene,count\ngene_%d_,7\n", n))
	}
	cells := make([]stock.Cell, 50)
	for n := range p.notebooks {
		for i := range cells {
			cells[i] = stock.Cell{Source: fmt.Sprintf("print('cell %d of %d.')", i, n), Text: "done\n"}
		}
		p.write(fmt.Sprintf("notebooks/analysis%03d.ipynb", n), stock.Notebook(cells...))
	}
}

func (p project) addRuns() {
	for n := range p.runs {
		name := fmt.Sprintf("pipelines/flow%02d.toml", n%p.pipelines)
		text := fmt.Sprintf("title = 'Flow %d.'\n", n%p.pipelines)
		for step := range 3 {
			text += fmt.Sprintf("[[steps]]\nid = 'step%d'\nshell = 'echo run $((%d)) said'\n", step, n)
		}
		p.write(name, text)
		output(p.command("pipeline", "run", name))
	}
}

const plots = `import io, matplotlib.pyplot as plt
from IPython.display import Image
plt.plot([1, 3, 2]); png = io.BytesIO(); plt.savefig(png); plt.close()
for i in range(%d): display(Image(png.getvalue() + b"%%d" %% i))`

func (p project) addFigures() {
	const atOnce = 50
	for range p.figures / atOnce {
		output(p.command("exec", fmt.Sprintf(plots, atOnce)))
	}
	var history struct{ Items []struct{ ID string } }
	must(0, json.Unmarshal(output(p.command("history", "--json")), &history))
	figure := func(n int) string { return fmt.Sprintf("%s/figure-%d", history.Items[1+n/atOnce].ID, 1+n%atOnce) }
	for n := range p.saved {
		output(p.command("figure", "save", figure(n), "--title", fmt.Sprintf("Plot %d.", n)))
	}
	for n := range p.assemblies {
		name, text := fmt.Sprintf("pages/page%d.toml", n), fmt.Sprintf("title = 'Page %d'\ncaption = 'Caption %d.'\n", n, n)
		for panel := range 4 {
			text += fmt.Sprintf("[[panels]]\nfigure = '%s'\n", figure(n+panel))
		}
		p.write(name, text)
		output(p.command("figure", "assemble", name))
	}
}
