package crate

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/provenance"
)

// entity is a node of the flat JSON-LD graph.
type entity map[string]any

type graph struct {
	entities []entity
	byID     map[string]entity
}

// get makes the entity if it is new.
func (g *graph) get(id string) entity {
	if g.byID == nil {
		g.byID = map[string]entity{}
	}
	if g.byID[id] == nil {
		g.byID[id] = entity{"@id": id}
		g.entities = append(g.entities, g.byID[id])
	}
	return g.byID[id]
}

// add leaves out the properties that are empty.
func (g *graph) add(id string, kind any, properties entity) entity {
	e := g.get(id)
	maps.DeleteFunc(properties, func(_ string, value any) bool { return value == "" })
	maps.Copy(e, properties)
	e["@type"] = kind
	return e
}

func ref(id any) entity { return entity{"@id": id} }

func (e entity) link(property string, other entity) {
	list, _ := e[property].([]entity)
	e[property] = append(list, ref(other["@id"]))
}

func actionID(execution string) string { return "#execution-" + url.PathEscape(execution) }

// part describes a file that is in the crate.
func (c *crate) part(name string, kind any, properties entity) entity {
	id := (&url.URL{Path: name}).EscapedPath()
	if c.graph.byID[id] == nil {
		c.graph.get("./").link("hasPart", ref(id))
	}
	properties["sha256"] = c.sums[name]
	return c.graph.add(id, kind, properties)
}

func (c *crate) file(file *provenance.File, asked bool) (entity, error) {
	path := strings.ToValidUTF8(string(file.Path), "?")
	key := [2]string{path, file.SHA256}
	if known := c.places[key]; known != nil && file.SHA256 != "" {
		if known["sha256"] == nil {
			file.SHA256 = ""
		}
		return known, nil
	}
	properties := entity{"name": filepath.Base(path), "alternateName": path, "contentSize": strconv.FormatInt(file.Bytes, 10), "sha256": file.SHA256}
	var e entity
	if reason := c.whyNot(file, asked); reason != "" {
		if properties["description"] = "Not in this crate: " + reason + "."; strings.Contains(reason, "secret") {
			file.SHA256, properties["sha256"] = "", "" // a short secret can be guessed from its hash
		}
		c.Summary.Referenced = append(c.Summary.Referenced, Reference{path, file.SHA256, file.Bytes, reason})
		e = c.graph.add(fmt.Sprint("#file-", len(c.Summary.Referenced)), "File", properties)
		c.graph.get("./").link("mentions", e)
	} else {
		name, err := c.copyIn(file)
		if err != nil {
			return nil, err
		}
		e = c.part(name, "File", properties)
	}
	c.places[key] = e
	switch origin := file.Origin; {
	case origin == nil || origin.Match == provenance.SamePath && file.Status != provenance.Missing:
		e["disambiguatingDescription"] = "What made this version is not recorded."
	case origin.Import != nil:
		c.imported(origin.Import).link("result", e)
	case origin.Match != provenance.SamePath || asked:
		c.graph.get(actionID(origin.Execution)).link("result", e)
		e["disambiguatingDescription"] = fmt.Sprintf("How its writing was observed: %s. Matched to that by: %s.", origin.Observed, origin.Match)
	}
	return e, nil
}

func (c *crate) imported(i *provenance.Import) entity {
	id := "#import-" + url.PathEscape(i.ID)
	if c.graph.byID[id] == nil {
		c.graph.get("./").link("mentions", ref(id))
	}
	c.graph.add("#omicos", "SoftwareApplication", entity{"name": "omicos"})
	return c.graph.add(id, "CreateAction", entity{
		"name": "Import", "description": "From " + c.scrubber.without(i.Source) + " (" + i.Verification + ")", "endTime": i.At.Format(time.RFC3339), "instrument": ref("#omicos"),
	})
}

func (c *crate) action(number int, step *provenance.Step) error {
	if step.Lost {
		c.graph.get("./").link("mentions", c.graph.add(actionID(step.ID), "CreateAction", entity{"name": "A lost execution", "description": step.Gaps[0]}))
		return nil
	}
	extension := map[kernel.Language]string{kernel.Python: "py", kernel.R: "R", kernel.Shell: "sh", "bash": "sh"}[step.Language]
	name := fmt.Sprintf("code/%03d-%.8s.%s", number, url.PathEscape(step.ID), cmp.Or(extension, "txt"))
	if err := c.put(name, strings.NewReader(strings.TrimRight(step.Code, "\n")+"\n")); err != nil {
		return err
	}
	code := c.part(name, []string{"File", "SoftwareSourceCode"}, entity{"name": step.Title(), "programmingLanguage": step.Language.Title(), "encodingFormat": "text/plain"})
	if err := c.environment(code, step.Environment); err != nil {
		return err
	}
	status, notes := "Completed", slices.Clone(step.Gaps)
	if step.State != execution.Succeeded {
		status = "Failed"
	}
	action := c.graph.add(actionID(step.ID), "CreateAction", entity{
		"name": step.Title(), "instrument": ref(code["@id"]), "actionStatus": ref("http://schema.org/" + status + "ActionStatus"),
		"startTime": step.StartedAt.Format(time.RFC3339), "endTime": step.EndedAt.Format(time.RFC3339),
	})
	c.graph.get("./").link("mentions", action)
	if by := step.By; by.Kind != "" {
		notes = append([]string{"Run by " + by.String()}, notes...)
		kind := map[bool]string{false: "Person", true: "SoftwareApplication"}[by.Kind == "agent"]
		action["agent"] = ref(c.graph.add("#"+kind+"-"+url.PathEscape(by.Name), kind, entity{"name": cmp.Or(by.Name, by.Kind)})["@id"])
		if by.Consent != nil {
			action.link("participant", c.graph.add("#Person-"+url.PathEscape(by.Consent.By), "Person", entity{"name": by.Consent.By}))
		}
	}
	if len(notes) > 0 {
		action["description"] = strings.Join(notes, "; ")
	}
	for _, input := range step.Inputs {
		e, err := c.file(input, false)
		if err != nil {
			return err
		}
		action.link("object", e)
	}
	c.values(action, step)
	return nil
}

// values are the parameters, and the variables through which earlier cells lead to this one.
func (c *crate) values(action entity, step *provenance.Step) {
	var parameters map[string]jsontext.Value
	_ = jsonx.Unmarshal(step.Parameters, &parameters)
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		value := string(parameters[name])
		_ = jsonx.Unmarshal(parameters[name], &value)
		action.link("object", c.graph.add(actionID(step.ID)+"/parameter/"+url.PathEscape(name), "PropertyValue", entity{"name": name, "value": value}))
	}
	for _, earlier := range step.After {
		names := earlier.Variables
		if len(names) == 0 {
			names = []string{"(the kernel's state)"}
		}
		for _, name := range names {
			id := actionID(earlier.ID) + "/variable/" + url.PathEscape(name)
			if c.graph.byID[id] == nil {
				c.graph.get(actionID(earlier.ID)).link("result", ref(id))
			}
			action.link("object", c.graph.add(id, "PropertyValue", entity{"name": name, "description": "What one step left for another, in the kernel's memory or as a figure; it is not in this crate."}))
		}
	}
}

func (c *crate) environment(code entity, e *kernel.Environment) error {
	if e == nil || e.Version == "" {
		return nil
	}
	name := fmt.Sprintf("environments/%.12s.json", url.PathEscape(e.Fingerprint))
	if c.sums[name] == "" {
		if err := c.put(name, indented(e)); err != nil {
			return err
		}
	}
	code["runtimePlatform"] = e.Language.Title() + " " + e.Version
	code.link("softwareRequirements", c.part(name, "File", entity{"name": "The interpreter and its packages", "encodingFormat": "application/json"}))
	return nil
}

func indented(value any) *bytes.Reader {
	text, _ := jsonx.Canonical(value)
	document := text
	_ = document.Indent(jsontext.WithIndent("  "))
	return bytes.NewReader(append(document, '\n'))
}
