package crate

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/version"
	"omicos/provenance"
)

const (
	specification = "https://w3id.org/ro/crate/1.1"
	profile       = "https://w3id.org/ro/wfrun/process/0.5"
	metadataFile  = "ro-crate-metadata.json"
)

//go:embed readme.md
var readme string

// describe writes what a colleague and a program start from.
func (c *crate) describe(trails []provenance.Trail) error {
	var names []string
	var text, referenced strings.Builder
	for _, trail := range trails {
		names = append(names, strings.ToValidUTF8(string(trail.File.Path), "?"))
		// Indented, a name or a line of code cannot pass for Markdown.
		fmt.Fprintf(&text, "\n    %s\n", strings.Join(trail.Tree(provenance.Style{All: true, Width: 110}), "\n    "))
	}
	if len(c.Summary.Referenced) > 0 {
		text.WriteString("\n## Not included\n\n")
	}
	for _, r := range c.Summary.Referenced {
		path := strings.ReplaceAll(human.Visible(r.Path), "\n", " ")
		if fmt.Fprintf(&text, "    %s (%s): %s\n", path, human.Bytes(r.Bytes), r.Reason); r.SHA256 != "" {
			fmt.Fprintf(&referenced, "%s  %s\n", r.SHA256, path)
		}
	}
	if c.Summary.Scrubbed > 0 {
		text.WriteString("\nWhat looked like a secret in the code or the parameters reads " + removed + ".\n")
	}
	for _, file := range [][4]string{
		{"README.md", readme + text.String(), "text/markdown", "How these files were made"},
		{"REFERENCED.sha256", referenced.String(), "text/plain", "Hashes of the files that are not included"},
	} {
		if file[1] == "" {
			continue
		} else if err := c.put(file[0], strings.NewReader(file[1])); err != nil {
			return err
		}
		c.part(file[0], "File", entity{"name": file[3], "encodingFormat": file[2], "about": ref("./")})
	}
	c.part("SHA256SUMS", "File", entity{"name": "Hashes of all other files", "encodingFormat": "text/plain"})
	if err := c.put(metadataFile, indented(c.metadata(strings.Join(names, ", ")))); err != nil {
		return err
	}
	var sums strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c.sums)) {
		fmt.Fprintf(&sums, "%s  %s\n", c.sums[name], name)
	}
	return c.put("SHA256SUMS", strings.NewReader(sums.String()))
}

func (c *crate) metadata(names string) entity {
	var license any = "No licence has been stated; ask the author before reuse."
	if strings.Contains(c.License, "://") {
		license = ref(c.graph.add(c.License, "CreativeWork", entity{"name": c.License})["@id"])
	} else if c.License != "" {
		license = c.License
	}
	c.graph.add("./", "Dataset", entity{
		"name": "Provenance of " + human.Headline(names, 200), "description": "These files, with the code, inputs and software that made them, as omicos " + version.Number + " recorded it: " + names,
		"datePublished": time.Now().UTC().Format(time.RFC3339), "license": license, "conformsTo": ref(profile),
	})
	c.graph.add(profile, "CreativeWork", entity{"name": "Process Run Crate", "version": "0.5"})
	descriptor := entity{"@id": metadataFile, "@type": "CreativeWork", "conformsTo": ref(specification), "about": ref("./")}
	return entity{
		"@context": []string{specification + "/context", "https://w3id.org/ro/terms/workflow-run/context"},
		"@graph":   append([]entity{descriptor}, c.graph.entities...),
	}
}
