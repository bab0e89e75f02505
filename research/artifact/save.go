package artifact

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/internal/version"
	"omicos/research/lab"
	"omicos/research/loop"
	"omicos/research/review"
)

func (s Service) save(call op.Call, root lab.Root, in SaveInput) (shown Shown, err error) {
	v := Version{Author: call.Actor().String()}
	inProject := func(path string) string {
		if relative, inside := safepath.Within(string(root), filepath.Clean(path)); inside && filepath.IsAbs(path) {
			return relative
		}
		return path
	}
	in.Folder, in.EnvFile, in.Inputs = inProject(in.Folder), inProject(in.EnvFile), slices.Clone(in.Inputs)
	for i, input := range in.Inputs {
		in.Inputs[i] = inProject(input)
	}
	_, err = open(root, in.Name)
	var files []found
	if err == nil {
		files, v.Provenance.Sources, err = gatherSources(call, root, in.Sources)
	}
	if err == nil {
		err = s.declare(call, root, &v.Provenance, in)
	}
	if err == nil {
		err = root.MakeFolder(lab.ArtifactsFolder)
	}
	if err != nil {
		return shown, err
	}
	err = root.Locked(call, lockName, func() error {
		a, err := open(root, in.Name)
		index, unreadable := ReadIndex(root)
		if err = cmp.Or(err, unreadable); err != nil {
			return err
		}
		folder, err := s.place(call, root, a, &v, files)
		if err != nil {
			return err
		}
		v.Created = lab.Now()
		// What was said of the whole artifact was said of the versions that it had.
		for i := range a.Versions {
			a.Versions[i].Deprecated = cmp.Or(a.Versions[i].Deprecated, a.Deprecated)
		}
		a.Deprecated = nil
		a.Created, a.Description, a.Versions = cmp.Or(a.Created, v.Created), cmp.Or(in.Description, a.Description), append(a.Versions, v)
		entry := index.entry(a)
		entry.Tags = slices.Compact(slices.Sorted(slices.Values(append(entry.Tags, in.Tags...))))
		committed, err := a.commit(root, index, v.log())
		if !committed {
			_ = os.RemoveAll(folder)
			_ = os.Remove(filepath.Dir(folder)) // only if it is empty
			return err
		}
		shown = a.show(v)
		latest := loop.Artifact{Name: a.Name, LatestVersion: v.Version, UpdatedAt: v.Created, Description: a.Description}
		if err = cmp.Or(err, loop.NoteArtifact(call, root, latest)); err != nil {
			shown.Warnings = append(shown.Warnings, "it is saved, but a list of the artifacts was not brought up to date: "+err.Error())
		}
		return nil
	})
	for _, input := range v.Provenance.unhashed() {
		shown.Warnings = append(shown.Warnings, "the input "+input+" is not there, so it has no hash")
	}
	return shown, err
}

func explainSave(call op.Call, root lab.Root, in *SaveInput) (op.Preview, error) {
	a, err := open(root, in.Name)
	files, sources, refusal := gatherSources(call, root, in.Sources)
	var size int64
	for _, file := range files {
		size += file.size
	}
	effect := fmt.Sprintf("A copy of %s (%s) is kept in %s. Nothing runs.", human.Count(len(files), "file"), human.Bytes(size), a.path())
	title := "Save the new artifact " + a.Name
	if len(a.Versions) > 0 {
		title = fmt.Sprintf("Save a version of the artifact %s, after v%d", a.Name, a.Versions[len(a.Versions)-1].Version)
	}
	return op.Preview{Title: title, Parts: review.Labelled(
		"sources", strings.Join(sources, "\n"), "description", in.Description, "made by the command", in.Command, "from the inputs", strings.Join(in.Inputs, "\n"),
		"environment", in.EnvFile, "notes", in.Notes, "tags", strings.Join(in.Tags, ", "), "if you approve", effect,
	)}, cmp.Or(err, refusal)
}

// gatherSources names each file as it is in a version: from its source's base name on.
func gatherSources(call op.Call, root lab.Root, sources []string) (files []found, relative []string, err error) {
	taken, mostBytes := map[string]string{}, cmp.Or(call.Settings.Research.MaxFileBytes, 8<<30)
	for _, source := range sources {
		if !filepath.IsAbs(source) {
			source = filepath.Join(string(root), source)
		}
		name, inside := safepath.Within(string(root), filepath.Clean(source))
		if !inside {
			return nil, nil, lab.BadPath.Errorf("%s is outside the project", source)
		}
		base, first := filepath.Base(name), len(files)
		if name == "." || name == lab.ArtifactsFolder {
			return nil, nil, lab.Validation.Errorf("%s holds the artifacts themselves; name what is to be kept", source)
		}
		if other, twice := taken[strings.ToLower(base)]; twice {
			return nil, nil, lab.Validation.Errorf("%s and %s would have one name in the artifact; save their folders instead", other, name)
		}
		taken[strings.ToLower(base)], relative = name, append(relative, name)
		if files, err = resolver(root.Path).gather(files, name); err != nil {
			return nil, nil, err
		}
		for i, file := range files[first:] {
			if files[first+i].name = base + strings.TrimPrefix(file.name, name); file.size > mostBytes {
				return nil, nil, lab.Quota.Errorf("%s is over %s; raise max_file_bytes under [research] in your settings", file.name, human.Bytes(mostBytes))
			}
		}
	}
	if len(files) == 0 {
		err = lab.Validation.Errorf("the sources hold no file")
	}
	return files, relative, err
}

func (s Service) declare(call op.Call, root lab.Root, p *Provenance, in SaveInput) error {
	resolve := s.inputs(call, root)
	p.Command, p.Inputs, p.Notes = in.Command, in.Inputs, in.Notes
	if folder := filepath.Clean(in.Folder); folder != "." && filepath.IsLocal(folder) {
		p.Folder = folder
	}
	p.Environment = runtime.GOOS + " " + runtime.GOARCH + " / omicos " + version.Number
	hash := func(name string) ([]File, error) {
		files, err := resolve.gather(nil, name)
		hashed := make([]File, len(files))
		return hashed, cmp.Or(err, inParallel(call, files, func(ctx context.Context, i int, file found) error {
			sum, err := s.knownHash(ctx, file.path)
			hashed[i] = File{Path: file.name, SHA256: sum, Size: &file.size}
			return err
		}))
	}
	for _, input := range in.Inputs {
		hashed, err := hash(input)
		if p.InputHashes = append(p.InputHashes, hashed...); err != nil && lab.CodeOf(err) != lab.NotFound {
			return err
		}
	}
	for _, script := range p.scripts() {
		if hashed, err := hash(script); err == nil && !slices.ContainsFunc(p.InputHashes, func(f File) bool { return filepath.Clean(f.Path) == script }) {
			p.InputHashes = append(p.InputHashes, hashed...)
		}
	}
	if in.EnvFile == "" {
		return nil
	}
	hashed, err := hash(in.EnvFile)
	if err != nil || len(hashed) != 1 {
		return cmp.Or(err, lab.Validation.Errorf("envFile is one file, and %s is a folder", in.EnvFile))
	}
	p.EnvFile = &File{Path: hashed[0].Path, SHA256: hashed[0].SHA256}
	return nil
}

// unhashed are the inputs that were missing.
func (p Provenance) unhashed() []string {
	hashed := map[string]bool{}
	for _, file := range p.InputHashes {
		for path := filepath.Clean(file.Path); !hashed[path]; path = filepath.Dir(path) {
			hashed[path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Inputs), func(input string) bool { return hashed[filepath.Clean(input)] })
}

// log is the version's entry in provenance.md. Indenting keeps any text from being read as Markdown.
func (v Version) log() string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, fmt.Sprintf("    %-12s %s", label, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", 17))))
		}
	}
	p := v.Provenance
	add("command", p.Command)
	add("folder", p.Folder)
	for _, input := range p.InputHashes {
		add("input", input.SHA256+"  "+input.Path)
	}
	add("not found", strings.Join(p.unhashed(), "\n"))
	if add("environment", p.Environment); p.EnvFile != nil {
		add("environment", p.EnvFile.SHA256+"  "+p.EnvFile.Path)
	}
	add("notes", p.Notes)
	for _, file := range v.Files {
		add("file", file.SHA256+"  "+file.Path)
	}
	return fmt.Sprintf("\n## v%d · %s · %s\n\n%s\n", v.Version, v.Created, v.Author, strings.Join(lines, "\n"))
}
