package anndata

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
)

// InspectInput is the arguments of omicos_inspect_anndata.
type InspectInput struct {
	Variable    string `json:"variable" jsonschema:"the name of an AnnData in the Python kernel"`
	OperationID string `json:"operation_id" jsonschema:"your own ID for this audit; a retry with the same ID does not run it again"`
	Kernel      string `json:"kernel,omitempty" jsonschema:"a kernel's name; by default the one where your code runs"`
}

// PlotToolInput is the arguments of omicos_plot_anndata.
type PlotToolInput struct {
	SettingsJSON       string `json:"settings_json" jsonschema:"a JSON object: variable; plot (embedding, distribution, dotplot, boxplot or violin); embedding (an obsm key) and axes ([0,1]); color (none, obs or feature) and field (that column or exact feature ID); source (X, layer or raw) and layer; features (1 to 100 IDs) and threshold (0) for a dotplot; groupBy (a categorical obs column) for a dotplot, boxplot or violin; maxPoints (5000) and seed (0), or allCells (true)"`
	OperationID        string `json:"operation_id" jsonschema:"your own ID for this plot; a retry with the same ID does not draw it again"`
	ExpectedGeneration string `json:"expected_generation,omitempty" jsonschema:"the kernelGeneration of the audit that this plot comes from; it then runs in no other start of the kernel"`
	Kernel             string `json:"kernel,omitempty" jsonschema:"a kernel's name; by default the one where your code runs"`
}

// The tools.
var (
	ToolInspect = op.Def[InspectInput, execution.Receipt]{
		Name: "omicos_inspect_anndata", Class: op.Approval, Tool: true, Toolset: "data",
		Summary: "Audit an AnnData in the Python kernel: shape, columns, layers, raw and embeddings, as JSON in the receipt's output. " +
			"It reads metadata only, so it cannot tell whether values are normalized.",
	}
	ToolPlot = op.Def[PlotToolInput, execution.Receipt]{
		Name: "omicos_plot_anndata", Class: op.Approval, Tool: true, Toolset: "data",
		Summary: "Plot a sample of an AnnData's cells, with values as stored and the object unchanged. " +
			"The receipt has the figure, and its numbers as JSON in stdout.",
	}
)

func (s *Service) registerTools(r op.Registry) {
	ToolInspect.Handle(r, func(call op.Call, in InspectInput) (execution.Receipt, error) {
		if err := CheckVariable(in.Variable); err != nil {
			return execution.Receipt{}, err
		}
		return s.runTool(call, Variable{Kernel: in.Kernel}, auditCode(in.Variable), in.OperationID)
	})
	ToolInspect.Explain(r, func(call op.Call, in *InspectInput) (op.Preview, error) {
		preview, err := s.preview(call, &in.Kernel, "Audit the AnnData "+in.Variable, auditCode(in.Variable))
		return preview, cmp.Or(CheckVariable(in.Variable), err)
	})
	ToolPlot.Handle(r, func(call op.Call, in PlotToolInput) (execution.Receipt, error) {
		settings, err := ParseSettings(in.SettingsJSON)
		if err != nil {
			return execution.Receipt{}, err
		}
		return s.runTool(call, Variable{Kernel: in.Kernel, Generation: in.ExpectedGeneration}, settings.receiptedCode(), in.OperationID)
	})
	ToolPlot.Explain(r, func(call op.Call, in *PlotToolInput) (op.Preview, error) {
		settings, err := ParseSettings(in.SettingsJSON)
		if err != nil {
			return op.Preview{}, err
		}
		preview, err := s.preview(call, &in.Kernel, "Plot the AnnData "+settings.Variable, settings.receiptedCode())
		shown, _ := jsonx.Marshal(settings, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
		preview.Parts = append(preview.Parts, op.Part{Label: "Settings", Text: string(shown)})
		return preview, err
	})
}

// preview pins the kernel, so that the code goes where the owner saw it going.
func (s *Service) preview(call op.Call, name *string, title, code string) (preview op.Preview, err error) {
	*name, err = s.host.Executions.KernelFor(call.Caller, execution.Target{Language: kernel.Python, Kernel: *name})
	return op.Preview{Title: title, Kernel: *name, Parts: []op.Part{{Language: string(kernel.Python), Text: code}}}, err
}

func (s *Service) runTool(call op.Call, at Variable, code, operationID string) (execution.Receipt, error) {
	id, err := s.submit(call, at, code, operationID)
	if err != nil {
		return execution.Receipt{}, err
	}
	receipt, err := s.host.Executions.ToolResult(call, id, false)
	if err == nil && receipt.Truncated && receipt.State == execution.Succeeded {
		// The end of some JSON is of no use.
		var whole Figure
		whole, err = s.results(id)
		receipt.Text = execution.Text{Stdout: string(whole.Receipt), Stderr: receipt.Stderr}
	}
	return receipt.WithoutPackages(), err
}
