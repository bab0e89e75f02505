package cells

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/filehash"
	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/kernel/usage"
)

// kept is a copy of an earlier cell's artifact, which this run may replace.
type kept struct {
	path, copy string
	// hash is the one that was recorded.
	hash *string
}

func (k kept) holds(a Artifact) bool {
	return path.Clean(a.Path) == k.path && a.KeptAt == "" && *cmp.Or(a.OutputHash, new("")) == *cmp.Or(k.hash, new(""))
}

// hash also notes the files for the run's trace, as written or as read.
func (r *run) hash(ctx context.Context, file string, written bool) (*string, error) {
	real, err := r.data(file)
	if err != nil {
		return nil, err
	}
	hash, err := r.sum(ctx, r.hashes, real, func(inside string, entry *filehash.Entry) {
		used := usage.File{Path: usage.Path(filepath.Join(r.root, file, inside)), Read: entry}
		if written {
			used.Read, used.Wrote = nil, entry
		}
		// A folder may also hold files of other cells.
		if len(r.hashed) < usage.MaxFiles && (!written || inside == "." || entry.Changed >= r.begun) {
			r.hashed = append(r.hashed, used)
		}
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it is missing")
	} else if err != nil {
		return nil, err
	}
	return &hash, nil
}

func (r *run) hashInputs(ctx context.Context) {
	r.inputHashes = map[string]*string{}
	for _, file := range r.cell.Inputs {
		var err error
		if r.inputHashes[file], err = r.hash(ctx, file, false); err != nil {
			r.warn("the declared input %s has no hash: %v", file, err)
		}
	}
}

// atRisk lists the artifacts at the declared outputs, and the parent's.
func (r *run) atRisk(m *Manifest) (artifacts []Artifact) {
	named, seen := map[string]bool{}, map[string]bool{}
	for _, file := range slices.Concat(r.declared, cmp.Or(r.parent, &Cell{}).Artifacts) {
		named[path.Clean(file)] = true
	}
	for _, artifact := range slices.Backward(m.Artifacts) {
		file := path.Clean(artifact.Path)
		nested := slices.ContainsFunc(r.declared, func(output string) bool {
			return strings.HasPrefix(file, output+"/") || strings.HasPrefix(output, file+"/")
		})
		if !seen[file] && (named[file] || nested) && artifact.KeptAt == "" {
			artifacts = append(artifacts, artifact)
		}
		seen[file] = true
	}
	return artifacts
}

// clearWay makes the outputs' folders, copies what may be overwritten, and notes the state of the files.
func (r *run) clearWay(earlier []Artifact) error {
	for _, file := range append([]string{"figures/"}, r.declared...) {
		dir, err := r.data(path.Dir(file))
		if err == nil {
			err = os.MkdirAll(dir, 0o777)
		}
		if err != nil {
			return err
		}
	}
	script, _ := filehash.StampOf(r.path(r.cell.Script))
	r.before, r.begun = r.stamps(earlier), script.Changed
	for _, artifact := range earlier {
		file := path.Clean(artifact.Path)
		if _, there := r.before[file]; !there {
			continue
		}
		old := kept{file, r.freeName(path.Join(path.Dir(file), versionsFolder, SafeName(artifact.ProducedBy)+"_"+path.Base(file))), artifact.OutputHash}
		if err := r.copy(file, old.copy); err != nil {
			return fmt.Errorf("cannot keep %s of %s before it is overwritten: %w", file, artifact.ProducedBy, err)
		}
		r.kept = append(r.kept, old)
	}
	return nil
}

func (f folder) freeName(file string) string {
	extension := path.Ext(file)
	for n, stem := 2, strings.TrimSuffix(file, extension); f.exists(file); n++ {
		file = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	return file
}

// stamps has the files directly in figures/, the declared outputs and some artifacts, as far as they exist.
func (r *run) stamps(artifacts []Artifact) map[string]filehash.Stamp {
	files, stamps := slices.Clone(r.declared), map[string]filehash.Stamp{}
	entries, _ := os.ReadDir(r.path("figures"))
	for _, entry := range entries {
		if _, err := filehash.StampOf(r.path("figures/" + entry.Name())); err == nil && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, "figures/"+entry.Name())
		}
	}
	for _, artifact := range artifacts {
		if _, err := r.data(artifact.Path); err == nil {
			files = append(files, path.Clean(artifact.Path))
		}
	}
	for _, file := range files {
		if stamp, err := r.stampOf(r.path(file)); err == nil {
			stamps[file] = stamp
		}
	}
	return stamps
}

func (f folder) path(file string) string { return filepath.Join(f.root, file) }

// collect registers what the run has made.
func (r *run) collect(outputs []kernel.Output, environment Environment) {
	register := func(file, kind string) {
		hash, err := r.hash(context.Background(), file, true)
		if err != nil {
			r.warn("%s is not recorded: %v", file, err)
			return
		}
		artifact := Artifact{
			Path: file, Kind: kind, ProducedBy: r.cell.ID, InputHashes: r.inputHashes, OutputHash: hash,
			Params: r.cell.Params, Seed: r.cell.Seed, Env: jsonx.Raw(environment), CreatedAt: stamp(time.Now()),
		}
		if r.parent != nil {
			artifact.DerivedFrom = &r.parent.Artifacts
		}
		r.made, r.cell.Artifacts = append(r.made, artifact), append(r.cell.Artifacts, file)
	}
	after := r.stamps(nil)
	maps.DeleteFunc(after, func(file string, now filehash.Stamp) bool { return now == r.before[file] })
	r.renamed = map[usage.Path]usage.Path{}
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if path.Dir(file) == "figures" {
			register(r.claim(file), Figure)
		}
	}
	for _, file := range r.saveShown(outputs) {
		register(file, Figure)
	}
	for _, file := range r.declared {
		if _, written := after[file]; !written {
			r.warn("the declared output %s was not written", file)
		} else if path.Dir(file) != "figures" && file != "figures" {
			register(file, kindOf(file))
		}
	}
	r.kept = slices.DeleteFunc(r.kept, r.settle)
}

// claim puts the cell's ID before a figure's name. A folder keeps its own, since others may have files there.
func (r *run) claim(file string) string {
	prefix := "figures/" + r.cell.ID + "_"
	if info, err := os.Stat(r.path(file)); strings.HasPrefix(file, prefix) || err == nil && info.IsDir() {
		return file
	}
	claimed := r.freeName(prefix + path.Base(file))
	if err := os.Rename(r.path(file), r.path(claimed)); err != nil {
		r.warn("%s keeps its name: %v", file, err)
		return file
	}
	r.renamed[usage.Path(r.path(file))] = usage.Path(r.path(claimed))
	return claimed
}

// saveShown saves the figures that were shown, unless the script has saved as many itself.
func (r *run) saveShown(outputs []kernel.Output) (files []string) {
	saved := map[string]bool{}
	for _, artifact := range r.made {
		saved[strings.TrimSuffix(artifact.Path, path.Ext(artifact.Path))] = true
	}
	if outputs = slices.DeleteFunc(slices.Clone(outputs), func(o kernel.Output) bool { return !isFigure(o) }); len(outputs) <= len(saved) {
		return nil
	}
	for _, output := range outputs {
		for _, extension := range []string{".png", ".jpg", ".svg", ".pdf"} {
			if data, shown := output.Data.Bytes(mimeOf(extension)); shown {
				file := r.freeName("figures/" + r.cell.ID + "_figure" + extension)
				if err := r.write(file, data); err != nil {
					r.warn("a figure is not saved: %v", err)
				} else {
					files = append(files, file)
				}
				break
			}
		}
	}
	return files
}

// settle puts a copy back if its original is gone, drops it if that is the same still, and reports whether it did either.
func (r *run) settle(old kept) bool {
	defer func() { _ = os.Remove(filepath.Dir(r.path(old.copy))) }() // only if it is empty
	if !r.exists(old.path) {
		return os.Rename(r.path(old.copy), r.path(old.path)) == nil
	}
	if now, _ := r.stampOf(r.path(old.path)); now != r.before[old.path] && !slices.ContainsFunc(r.made, old.holds) {
		return false
	}
	return os.RemoveAll(r.path(old.copy)) == nil
}
