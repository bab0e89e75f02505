package capability

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/project"
	"omicos/kernel"
)

//go:embed functions.py
var indexScript string

const (
	indexFormat = 1
	indexFile   = "functions.json"
)

// Index is the public functions of the analysis packages in a project's Python.
type Index struct {
	Format    int               `json:"format"`
	Packages  map[string]string `json:"packages"`
	Functions []Function        `json:"functions"`
	// Skipped names the modules that could not be imported, and why.
	Skipped []string `json:"skipped"`
}

// Function is one entry of an Index.
type Function struct {
	Name      string `json:"name"`
	Signature string `json:"signature"`
	Summary   string `json:"summary"`
	Keywords  string `json:"keywords"`
}

// BuildIndex imports the packages, and so runs their code: only the owner asks for it.
func BuildIndex(ctx context.Context, p project.Project, launcher kernel.Launcher) (index Index, err error) {
	spec, _, err := launcher.Spec(ctx, kernel.Wish{Language: kernel.Python, Dir: p.Root})
	if err != nil {
		return index, err
	}
	// An empty working folder keeps the project's files from being imported, and from being littered.
	scratch, err := os.MkdirTemp("", "omicos-index-")
	if err != nil {
		return index, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	command := exec.CommandContext(ctx, spec.Command[0], slices.Concat(spec.Command[1:], []string{"-c", indexScript, indexFile})...)
	command.Dir, command.Env = scratch, spec.Env
	if output, err := command.CombinedOutput(); err != nil {
		return index, fmt.Errorf("%s could not list the functions: %w\n%s", spec.Command[0], err, human.Last(string(output), 2000))
	}
	if index, err = readIndex(filepath.Join(scratch, indexFile)); err != nil {
		return index, err
	}
	if len(index.Packages) == 0 {
		return index, fmt.Errorf("%s has neither scanpy nor omicverse; name another interpreter with --python", spec.Command[0])
	}
	if err := p.MakePrivate(); err != nil {
		return index, err
	}
	index.Format = indexFormat
	return index, atomicfile.WriteBytes(p.Private(indexFile), jsonx.Raw(index), 0o600)
}

// readIndex gives an empty index if none has been built.
func readIndex(path string) (index Index, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	}
	if err == nil {
		err = jsonx.Unmarshal(data, &index)
	}
	if err != nil || index.Format > indexFormat {
		return Index{}, fmt.Errorf("%s is damaged, or from a newer omicos; omicos capabilities --index makes it again", path)
	}
	return index, nil
}
