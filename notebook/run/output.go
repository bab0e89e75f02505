package run

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/atomicfile"
	"omicos/internal/safepath"
	"omicos/notebook"
	"omicos/notebook/params"
)

// outputSuffix ends the name of an output that the user did not name.
const outputSuffix = ".out.ipynb"

func (p *Plan) settleOutput() (err error) {
	switch {
	case p.InPlace:
		p.Output = p.Input
	case p.Output == "" && p.Input == Stream:
		p.Output = Stream
	case p.Output == "":
		p.Output = strings.TrimSuffix(p.Input, filepath.Ext(p.Input)) + outputSuffix
	default:
		if p.Output, err = params.Expand(p.Output, params.Builtins().Merge(p.Parameters)); err != nil {
			return err
		}
	}
	if err := refuseRemote(p.Output); err != nil || p.Output == Stream {
		return err
	}
	if notebook.Supported(p.Output) && !strings.EqualFold(filepath.Ext(p.Output), ".ipynb") && !p.PrepareOnly {
		return fmt.Errorf("%s cannot hold outputs; name an .ipynb file to write to", p.Output)
	}
	p.toDevice = atomicfile.IsStream(p.Output)
	// For an in-place run, the state that may be replaced is the one that was read.
	input, _ := os.Stat(p.Input)
	output, _ := os.Stat(p.Output)
	if p.InPlace = p.InPlace || os.SameFile(input, output); p.InPlace {
		return nil
	}
	if p.stamp = atomicfile.StampOf(p.Output); p.stamp.Size > 0 {
		return p.refuseToReplace()
	}
	return nil
}

// refuseToReplace keeps a second argument that was not meant as the output, as after a wildcard, from being lost.
func (p *Plan) refuseToReplace() error {
	if strings.HasSuffix(p.Output, outputSuffix) {
		return nil
	}
	const advice = "the run would replace it; name another output, or delete it first"
	var earlier *notebook.Notebook
	// Under any other name it may well be gigabytes of data.
	if notebook.Supported(p.Output) || startsAsJSON(p.Output) {
		earlier, _ = notebook.Read(p.Output)
	}
	switch {
	case earlier == nil && isPlaceholder(p.Output):
	case earlier == nil:
		return fmt.Errorf("%s is not a notebook that can be read, and %s", p.Output, advice)
	case !p.Papermill && !isOutput(earlier, p.Output) && p.lacksCellsOf(earlier):
		return fmt.Errorf("%s has cells that %s lacks, and %s (to run both, add --inplace)", p.Output, p.Input, advice)
	}
	return nil
}

func startsAsJSON(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 64))
	return bytes.HasPrefix(bytes.TrimSpace(start), []byte("{"))
}

// isPlaceholder reports whether a file has a notebook's name, and no trace of a cell even in UTF-16.
func isPlaceholder(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".ipynb") {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && !bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte("cell_type"))
}

// isOutput reports whether a run wrote this notebook from another, under the name that it still has.
func isOutput(content *notebook.Notebook, path string) bool {
	if notebook.IsText(path) {
		return tagged(content, injectedTag) >= 0
	}
	var input, output string
	record := content.Metadata.Child("papermill")
	record.Decode("input_path", &input)
	record.Decode("output_path", &output)
	return output == Stream || filepath.Base(output) == filepath.Base(path) && filepath.Clean(input) != filepath.Clean(output)
}

func (p *Plan) lacksCellsOf(other *notebook.Notebook) bool {
	own := map[string]bool{"": true}
	for _, cell := range p.Notebook.Cells {
		own[strings.TrimSpace(cell.Source())] = true
	}
	return slices.ContainsFunc(other.Cells, func(cell notebook.Cell) bool {
		return !own[strings.TrimSpace(cell.Source())] && !cell.HasTag(injectedTag) && !cell.HasTag(errorMarkerTag)
	})
}

// MakeWay makes the output's folder, which papermill does not, and says why the output could not be written.
func (p *Plan) MakeWay() error {
	if p.Output == Stream {
		return nil
	}
	if p.Keep != nil && !p.outputIsInProject() {
		return fmt.Errorf("--keep opens the output in the project, and %s is outside %s; name an output inside it", p.Output, p.Project.Root)
	}
	if !p.Papermill {
		if err := os.MkdirAll(filepath.Dir(p.Output), 0o777); err != nil {
			return fmt.Errorf("cannot write %s: %w", p.Output, err)
		}
	}
	return atomicfile.Probe(p.Output)
}

// outputIsInProject goes by its name or by where its links lead, as the host does.
func (p *Plan) outputIsInProject() bool {
	named, _ := filepath.Abs(p.Output)
	folder, _ := safepath.Real(filepath.Dir(named))
	real, _ := safepath.Real(named)
	return slices.ContainsFunc([]string{named, folder, real}, func(path string) bool {
		_, inside := safepath.Within(p.Project.Root, path)
		return inside
	})
}
