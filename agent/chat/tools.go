package chat

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"omicos/agent/chat/llm"
	"omicos/agent/mcpserver"
	"omicos/agent/result"
	"omicos/data/browse"
	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/notebook/document"
)

// operationID is the argument that the loop fills in. In a lasting conversation a model would
// use one twice, and get an old receipt for a new run.
const operationID = "operation_id"

type tool struct {
	llm.Tool
	// toolset is empty for the default one, and for a connection's tools.
	toolset string
	call    func(jsonx.Object) (result.Result, error)
}

// essential are the tools that the smallest context keeps.
var essential = []string{
	execution.ToolContext.Name, execution.ToolRunPython.Name, execution.ToolRunR.Name, execution.ToolStatus.Name,
	browse.ToolFiles.Name, document.ToolState.Name, editToolName,
}

type toolbox []tool

func (box toolbox) declarations() (declared []llm.Tool) {
	for _, tool := range box {
		declared = append(declared, tool.Tool)
	}
	return declared
}

// narrowings are the default toolset, and then its essential tools.
func (box toolbox) narrowings() [][]llm.Tool {
	usual := slices.DeleteFunc(slices.Clone(box), func(tool tool) bool { return tool.toolset != "" })
	fewest := slices.DeleteFunc(slices.Clone(box), func(tool tool) bool { return !slices.Contains(essential, tool.Name) })
	return [][]llm.Tool{usual.declarations(), fewest.declarations()}
}

func (t *turn) toolless() bool { return slices.Contains(t.client.Model.Toolsets, "none") }

// ownTools are those of omicos that the persona has.
func (t *turn) ownTools() (box toolbox, err error) {
	if t.toolless() {
		return nil, nil
	}
	toolsets := t.client.Model.Toolsets
	if toolsets == nil || t.choice.Persona == PI {
		toolsets = []string{"all"}
	}
	operations, _, err := mcpserver.Select(t.service.host.Registry, toolsets)
	if err != nil {
		return nil, op.Errorf(op.Invalid, "in the toolsets of %s, %v, or none", t.choice.Model, err)
	}
	for _, operation := range operations {
		if strings.HasPrefix(operation.Name, "wisp_") != (t.choice.Persona == PI) || t.Forbidden(operation.Name) != nil {
			continue
		}
		declared, err := operation.Input()
		if err != nil {
			return nil, err
		}
		schema := *declared
		schema.Properties = maps.Clone(schema.Properties)
		delete(schema.Properties, operationID)
		schema.Required = slices.DeleteFunc(slices.Clone(schema.Required), func(name string) bool { return name == operationID })
		box = append(box, tool{llm.Tool{Name: operation.Name, Description: operation.Summary, Schema: jsonx.Raw(&schema)}, operation.Toolset, func(arguments jsonx.Object) (result.Result, error) {
			if declared.Properties[operationID] != nil {
				arguments = arguments.With(operationID, uuid.NewString())
			}
			return t.invoke(operation.Name, jsonx.Raw(arguments))
		}})
		if operation.Name == document.ToolUpdate.Name {
			box = append(box, t.editTool())
		}
	}
	return box, nil
}

func (t *turn) addConnections() (failed []string, err error) {
	if t.choice.Persona != Scientist || t.toolless() {
		return nil, nil
	}
	tools, failed, err := t.service.connections.Tools(t.Call)
	for _, foreign := range tools {
		if t.Forbidden(foreign.Name) == nil {
			t.tools = append(t.tools, tool{llm.Tool{Name: foreign.Name, Description: foreign.Description, Schema: foreign.Schema}, "",
				func(arguments jsonx.Object) (result.Result, error) {
					return foreign.Call(t.Call, jsonx.Raw(arguments))
				}})
		}
	}
	return failed, err
}

func (t *turn) invoke(name string, arguments jsontext.Value) (result.Result, error) {
	output, err := t.service.host.Registry.Invoke(t.Call, name, arguments)
	if err != nil {
		return result.Result{}, err
	}
	if cell, ok := output.(document.CellRun); ok {
		t.follow(name, cell.Receipt)
	} else if receipt, ok := output.(execution.Receipt); ok {
		t.follow(name, receipt)
	}
	return result.Of(t.service.host.Project, output)
}

// useTools makes a reply's calls in order, and reports whether any was let through.
func (t *turn) useTools(s *step) (worked bool, err error) {
	defer t.update(func() { t.tool = "" })
	for i := range s.Calls {
		call := &s.Calls[i]
		answer, err := t.use(*call)
		worked = worked || op.CodeOf(err) != op.Invalid && op.CodeOf(err) != op.Denied
		if call.Failed = err != nil; call.Failed {
			answer.Text = "Error: " + human.Cut(err.Error(), result.MaxText)
		}
		for _, image := range answer.Images {
			if t.client.Model.Images {
				call.Images = append(call.Images, llm.Image{MIME: image.Mime, Data: image.Data})
			} else {
				answer.Text += "\n[An image that you cannot see. Do not describe it.]"
			}
		}
		call.Result = cmp.Or(strings.TrimSpace(t.secrets.Hide(answer.Text)), "[no output]")
		if err := t.keepAgain(s); err != nil {
			return worked, err
		}
	}
	return worked, t.Err()
}

func (t *turn) use(call llm.Call) (result.Result, error) {
	at := slices.IndexFunc(t.tools, func(tool tool) bool { return tool.Name == call.Name })
	arguments, err := call.Object()
	switch {
	case t.Err() != nil:
		return result.Result{}, errors.New("the turn was stopped before this call; nothing was done")
	case at < 0:
		return result.Result{}, op.Errorf(op.Invalid, "you have no tool called %q", call.Name)
	case err != nil:
		return result.Result{}, op.Errorf(op.Invalid, "the arguments were not one JSON object (%v); nothing was done. You wrote: %s", err, human.Cut(call.Arguments, 500))
	}
	t.update(func() { t.tool = call.Name })
	answer, err := t.tools[at].call(arguments)
	if err != nil && t.Err() != nil {
		err = fmt.Errorf("the turn was stopped during this call; check what happened before you repeat it (%w)", err)
	}
	return answer, err
}

// follow notes code that the turn has started, which a stop interrupts.
func (t *turn) follow(tool string, receipt execution.Receipt) {
	if t.service.host.Registry[tool].Class == op.Approval && receipt.State.Active() {
		t.started = append(t.started, receipt.ID)
	}
}
