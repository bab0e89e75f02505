package anndata

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
)

// Variable is an AnnData in a kernel. With a Generation, it is in that start of the kernel only.
type Variable struct {
	Kernel     string `json:"kernel"`
	Generation string `json:"generation,omitempty"`
	Name       string `json:"name"`
}

// Audited is a variable, pinned to its kernel's generation, and what it holds.
type Audited struct {
	Variable Variable `json:"variable"`
	Summary  Summary  `json:"summary"`
}

// LivePlotInput asks for a plot of a variable.
type LivePlotInput struct {
	Variable Variable `json:"variable"`
	Settings Settings `json:"settings"`
}

func (s *Service) submit(call op.Call, at Variable, code, operationID string) (string, error) {
	submission := execution.Submission{Code: code, OperationID: operationID, SessionID: call.Session, ExpectedGeneration: at.Generation}
	target := execution.Target{Language: kernel.Python, Kernel: at.Kernel}
	accepted, err := s.host.Executions.Submit(call.Caller, target, []execution.Submission{submission}, nil)
	if err != nil {
		return "", err
	}
	return accepted[0].ID, nil
}

// outcome is what a successful audit or plot has left in its execution.
type outcome struct {
	Figure
	receipt execution.Receipt
}

// run waits for code, however long the kernel's queue is.
func (s *Service) run(call op.Call, at Variable, code string) (found outcome, err error) {
	id, err := s.submit(call, at, code, uuid.NewString())
	if err != nil {
		return found, err
	}
	if found.receipt, err = s.host.Executions.Wait(call, id); err != nil {
		return found, err
	}
	if found.Figure, err = s.results(id); err == nil && found.receipt.State != execution.Succeeded {
		err = errors.New(cmp.Or(found.receipt.Error, "it was "+string(found.receipt.State)))
	}
	return found, err
}

// results reads an execution's whole output, since a receipt keeps only the end of it.
func (s *Service) results(id string) (figure Figure, err error) {
	outputs, err := s.host.Executions.Outputs(id)
	var printed strings.Builder
	for _, output := range outputs {
		if image, ok := output.Data.Bytes("image/png"); ok {
			figure.Image = image
		} else if image, ok := output.Data.Text("image/svg+xml"); ok {
			figure.Image = []byte(image)
		} else if output.Type == kernel.Error {
			return figure, invalid("%s", strings.TrimPrefix(output.ErrorName+": "+output.ErrorValue, "Refused: "))
		} else if output.Name == kernel.Stdout {
			printed.WriteString(output.Text)
		}
	}
	// The user's threads and hooks may have printed too.
	for line := range strings.Lines(printed.String()) {
		if strings.HasPrefix(line, `{"schema"`) || strings.HasPrefix(line, `{"variable"`) {
			figure.Receipt = jsontext.Value(line)
		}
	}
	return figure, err
}

func (s *Service) plotLive(call op.Call, in LivePlotInput) (Figure, error) {
	in.Settings.Variable = in.Variable.Name
	settings, err := in.Settings.Checked()
	if err = cmp.Or(CheckVariable(settings.Variable), err); err != nil {
		return Figure{}, err
	}
	found, err := s.run(call, in.Variable, settings.receiptedCode())
	if err == nil && found.Image == nil {
		err = errors.New("the kernel showed no figure, as its matplotlib backend is not the inline one; run %matplotlib inline")
	}
	return found.Figure, err
}

func (s *Service) audit(call op.Call, at Variable) (Audited, error) {
	if err := CheckVariable(at.Name); err != nil {
		return Audited{}, err
	}
	found, err := s.run(call, at, auditCode(at.Name, "most=10_000")) // the form offers every column
	if err != nil {
		return Audited{}, err
	}
	var a audit
	err = jsonx.Unmarshal(found.Receipt, &a, jsonx.Lenient())
	return Audited{Variable{found.receipt.Kernel, found.receipt.KernelGeneration, at.Name}, a.summary()}, err
}

// audit is the part of an audit's output that a Summary has room for.
type audit struct {
	Shape      [2]int           `json:"shape"`
	X          *Element         `json:"X"`
	RawShape   []int            `json:"raw_shape"`
	Obs        []Element        `json:"obs_schema"`
	Embeddings map[string][]int `json:"embedding_shapes"`
	Var        []string         `json:"var_columns"`
	Layers     []string         `json:"layers"`
	Obsm       []string         `json:"obsm"`
	Uns        []string         `json:"uns_keys"`
	ObsUnique  bool             `json:"obs_names_unique"`
	VarUnique  bool             `json:"var_names_unique"`
}

func (a audit) summary() Summary {
	named := func(names []string, shapes map[string][]int) (elements []Element) {
		for _, name := range names {
			elements = append(elements, Element{Name: name, Shape: shapes[name]})
		}
		return elements
	}
	s := Summary{
		Format: "AnnData", Shape: a.Shape, X: a.X, Obs: a.Obs,
		Var: named(a.Var, nil), Layers: named(a.Layers, nil), Obsm: named(a.Obsm, a.Embeddings), Uns: named(a.Uns, nil),
	}
	uniqueness := map[bool][]string{true: {"unique"}, false: {"not unique"}}
	s.ObsNames.Examples, s.VarNames.Examples = uniqueness[a.ObsUnique], uniqueness[a.VarUnique]
	if s.X != nil {
		s.X.Name = "X"
	}
	if a.RawShape != nil {
		s.Raw = &Element{Name: "raw", Shape: a.RawShape}
	}
	return s
}
