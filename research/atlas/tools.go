package atlas

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/op"
)

const maxOutput = 8 << 20

// The tools.
var (
	ToolRead = op.Def[Request, jsontext.Value]{
		Name: "research_atlas_read", Class: op.Read, Tool: true, Toolset: "atlas",
		Summary: "Read the atlas of long tasks that pass from agent to agent. Operations: describe (start here: it lists each one's data), find_projects, " +
			"find_tasks, resume_task, read_artifact, get_run, get_delivery_status, read_delivery, search_evidence, read_evidence, list_proposals, search_index.",
	}
	ToolWrite = op.Def[WriteRequest, jsontext.Value]{
		Name: config.AtlasWriteTool, Class: op.Approval, Tool: true, Toolset: "atlas",
		Summary: "Change the task atlas, if the owner has set allow_writes under [research.atlas]. Operations: create_project, create_task, begin_run, " +
			"submit_delivery, retry_archive, prepare_ingestion, index_revision, reconcile_index. After a time-out, read the task before you retry.",
	}
)

// Request is the arguments of research_atlas_read.
type Request struct {
	Operation string `json:"operation" jsonschema:"one of this tool's operations"`
	Data      string `json:"data_json" jsonschema:"its data, as a JSON object in a string; {} for none"`
	DryRun    bool   `json:"dry_run,omitzero" jsonschema:"for submit_delivery and prepare_ingestion: check, and change nothing"`
}

// WriteRequest is the arguments of research_atlas_write.
type WriteRequest struct {
	Request
	Seal string `json:"seal,omitempty" jsonschema:"for submit_delivery: only if the package's READY holds this hash"`
}

const guide = "To work on a task: resume_task, then begin_run at current_revision with executor {kind: agent or ai, name, version, provider, model " +
	"(these three may be null), access: local_tools, manual_exchange or controller}. Build the stage's package in the inbox with the command " +
	"omicos atlas seal (see its --help), or write its files, then manifest.json, then READY with the manifest's SHA-256. The manifest has exactly: " +
	`schema_version "1.0", project_id, task_id, run_id, base_revision, idempotency_key, task_status (active, paused, completed, abandoned), ` +
	"run_status (succeeded, failed, stopped, unknown), handoff {completed, failed, decisions, open_questions, next_steps, pending_confirmation, " +
	`unknown_operations: lists of text}, artifacts [{artifact_id, path (.md, .txt, .json, .csv), sha256, size, origin: "generated", generated_at}], ` +
	"evidence [{source_id, object_id, source_hash, origin (original, synthetic_original, generated), locator {}, claim, relation (supports, contradicts, " +
	"context)}], coverage [as search_evidence returns it]. Then submit_delivery. A revision replaces the one before, so carry over what still holds."

// members lists the fields of an input by their JSON names. dry_run and seal are arguments of the tool, not data.
func members(input reflect.Type, visit func(name string, required bool, field reflect.Type)) {
	for _, field := range reflect.VisibleFields(input) {
		if name, _, optional := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "dry_run" && name != "seal" {
			visit(name, !optional, field.Type)
		}
	}
}

func (s *Service) describe(call op.Call, _ op.None) (Description, error) {
	d := Description{
		Initialized: s.ready() == nil, AllowWrites: call.Settings.Research.Atlas.AllowWrites, Inbox: s.inbox(call), SourceIDs: sourceIDs(call),
		Operations: map[string]map[string]string{"read": {}, "write": {}}, ExecutorKinds: executorKinds(), IndexTargets: []string{indexTarget}, Guide: guide,
	}
	for name, o := range s.operations {
		var names []string
		members(o.input, func(name string, required bool, field reflect.Type) {
			if field.Kind() == reflect.Slice {
				name += "[]"
			}
			if required {
				name += "*"
			}
			names = append(names, name)
		})
		if !o.writes {
			d.Operations["read"][name] = strings.Join(names, ", ")
		} else if d.AllowWrites {
			d.Operations["write"][name] = strings.Join(names, ", ")
		}
	}
	return d, nil
}

// parse finds a tool's operation, and decodes its input.
func (s *Service) parse(call op.Call, in WriteRequest, writes bool) (o operation, input any, err error) {
	o, known := s.operations[in.Operation]
	if err = cmp.Or(need(!writes || call.Settings.Research.Atlas.AllowWrites, "WRITES_DISABLED", ""), need(known && o.writes == writes, "OPERATION_NOT_ALLOWED", "")); err != nil {
		return o, nil, err
	}
	var data jsonx.Object
	if input, err = o.decode([]byte(in.Data)); err != nil || jsontext.Value(in.Data).Kind() != '{' || jsonx.Unmarshal([]byte(in.Data), &data) != nil {
		return o, nil, fault("DATA_INVALID", "")
	}
	members(o.input, func(name string, required bool, _ reflect.Type) {
		err = cmp.Or(err, need(!required || data.Get(name) != nil && data.Get(name).Kind() != 'n', "DATA_INVALID", ""))
		if name == "executor" && err == nil {
			err = decodeExactly(data.Get(name), new(Executor), "EXECUTOR_INVALID")
		}
	})
	err = cmp.Or(err, need(data.Get("dry_run") == nil && data.Get("seal") == nil, "DATA_INVALID", ""))
	switch input := input.(type) {
	case *Submission:
		input.DryRun, input.Seal = in.DryRun, in.Seal
	case *Ingestion:
		input.DryRun = in.DryRun
	default:
		err = cmp.Or(err, need(!writes || !in.DryRun, "DRY_RUN_UNSUPPORTED", ""))
	}
	return o, input, err
}

func onlyCode(err error) error {
	if err == nil {
		return nil
	}
	return op.Errorf(op.CodeOf(err), "%s", Code(err))
}

func (s *Service) answer(call op.Call, in WriteRequest, writes bool) (jsontext.Value, error) {
	o, input, err := s.parse(call, in, writes)
	if err != nil {
		return nil, onlyCode(err)
	}
	output, err := o.run(call, input)
	if err != nil {
		return nil, onlyCode(err)
	}
	encoded, err := jsonx.Marshal(output)
	return encoded, onlyCode(cmp.Or(err, need(len(encoded) <= maxOutput, "OUTPUT_TOO_LARGE", "")))
}

// explain pins a package's seal, so that what is published is what the owner has read.
func (s *Service) explain(call op.Call, in *WriteRequest) (op.Preview, error) {
	_, input, err := s.parse(call, *in, true)
	if err = cmp.Or(err, s.ready()); err != nil {
		return op.Preview{}, onlyCode(err)
	}
	data, _ := jsonx.Marshal(jsontext.Value(in.Data), jsontext.WithIndent("  "))
	preview := op.Preview{Title: "Task atlas: " + strings.ReplaceAll(in.Operation, "_", " "), Parts: []op.Part{{Text: string(data)}}}
	if submission, is := input.(*Submission); is {
		stage, err := readPackage(s.inbox(call), submission.Package)
		if err != nil {
			return preview, onlyCode(err)
		}
		m := stage.Manifest
		in.Seal, preview.Parts = cmp.Or(in.Seal, stage.seal), stage.Parts()
		preview.Title = fmt.Sprintf("Publish %s as revision %d of %s, which is then %s", submission.Package, m.BaseRevision+1, m.TaskID, m.TaskStatus)
	}
	if in.DryRun {
		preview.Title = "Only check, and change nothing. " + preview.Title
	}
	return preview, nil
}
