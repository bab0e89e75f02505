package edit

import (
	"reflect"

	"github.com/BurntSushi/toml"

	"omicos/pipeline"
)

// given is a value, or nil if it is empty.
func given(value any) any {
	if v := reflect.ValueOf(value); v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0 {
		return nil
	}
	return value
}

func resources(r pipeline.Resources) (table map[string]any) {
	encoded, _ := toml.Marshal(r)
	_ = toml.Unmarshal(encoded, &table)
	return table
}

func settings(d pipeline.Definition) []field {
	return []field{{{"title", given(d.Title)}}, {{"inputs", given(d.Inputs)}}, {{"resources", given(resources(d.Resources))}}}
}

// fields are a step's keys, less what goes without saying.
func (f File) fields(s pipeline.Step) []field {
	var checkpoint map[string]any
	if s.Checkpoint != nil {
		checkpoint = map[string]any{"files": s.Checkpoint.Files, "restoreCode": s.Checkpoint.RestoreCode}
	}
	if s.Title == s.ID {
		s.Title = ""
	}
	switch {
	case s.File != "" || s.Notebook != "":
		s.Code, s.Language = "", ""
	case s.Language == pipeline.Bash:
		s.Shell, s.Code, s.Language = s.Code, "", ""
	case s.Language == f.Definition.Language:
		s.Language = ""
	}
	return []field{
		{{"id", given(s.ID)}}, {{"title", given(s.Title)}}, {{"gate", given(s.Gate)}}, {{"each", given(s.Each)}}, {{"fresh", given(s.Fresh)}},
		{{"language", given(string(s.Language))}, {"file", given(s.File)}, {"notebook", given(s.Notebook)}, {"shell", given(s.Shell)}, {"code", given(s.Code)}},
		{{"kernel", given(s.Kernel)}}, {{"inputs", given(s.Inputs)}}, {{"outputs", given(s.Outputs)}},
		{{"checkpoint", given(checkpoint)}}, {{"resources", given(resources(s.Resources))}},
	}
}
