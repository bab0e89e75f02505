package artifact

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/research/lab"
)

func (s Service) rerun(call op.Call, root lab.Root, resolve resolver, name string, v Version) (*Run, error) {
	kept := s.host.Project.Private("reproduce", name)
	if err := cmp.Or(os.RemoveAll(kept), s.host.Ledger.MakeFolder("reproduce")); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(kept), ".")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	given, err := v.furnish(call, root, resolve, scratch)
	if err != nil {
		return nil, err
	}
	run := &Run{}
	if err := run.execute(call, root, scratch, v.Provenance); err != nil {
		return nil, err
	}
	if err := run.compare(call, scratch, v, given); err != nil {
		return nil, err
	}
	if !run.Reproduced && os.Rename(scratch, kept) == nil {
		run.Kept = kept
	}
	return run, nil
}

func (r *Run) execute(call op.Call, root lab.Root, scratch string, p Provenance) error {
	const tail = 4000
	folder, err := lab.Root(scratch).Path(p.Folder)
	if err != nil {
		return err
	}
	spec, err := kernel.Launcher{Settings: call.Kernels, Env: call.Env}.ShellSpec(call, kernel.Wish{Dir: string(root)})
	if err != nil {
		return err
	}
	spec.Dir, spec.Command, spec.Env = folder, []string{spec.Command[0], "-c"}, append(spec.Env, "PWD="+folder, "GIT_CEILING_DIRECTORIES="+filepath.Dir(scratch))
	shell, err := kernel.Start(call, spec)
	if err != nil {
		return err
	}
	defer shell.Kill()
	defer context.AfterFunc(call, shell.Kill)()
	result, err := shell.Execute(kernel.Request{Code: p.Command}, func(output kernel.Output) { r.OutputTail = human.Last(r.OutputTail+output.Text, tail) })
	if err != nil {
		r.Error = err.Error()
	} else if result.Status != kernel.OK {
		r.Error = cmp.Or(result.Value, "the command failed")
	}
	return call.Err()
}

func (r *Run) compare(ctx context.Context, scratch string, v Version, given map[string]filehash.Stamp) error {
	made, _ := resolver(lab.Root(scratch).Path).gather(nil, ".")
	states, homes := map[string]bool{}, map[string]string{}
	for _, source := range v.Provenance.Sources {
		homes[filepath.Base(source)] = filepath.Dir(source)
	}
	for _, file := range v.Files {
		// Without recorded sources, a file is known by the end of its path.
		path, first, now := "", strings.Split(file.Path, "/")[0], Outcome{Path: file.Path, State: "missing"}
		if home, recorded := homes[first]; recorded {
			path = filepath.Join(scratch, home, file.Path)
		} else if at := slices.IndexFunc(made, func(f found) bool { return strings.HasSuffix(f.path, "/"+file.Path) }); at >= 0 {
			path = made[at].path
		}
		if stamp, err := filehash.StampOf(path); err == nil && strings.HasPrefix(path, scratch) {
			if now.SHA256, err = hashOf(ctx, path); err != nil {
				return err
			}
			switch {
			case now.SHA256 != file.SHA256:
				now.State = "different"
			case stamp == given[path]:
				now.State = "given"
			default:
				now.State = "identical"
			}
		}
		r.Files, states[now.State] = append(r.Files, now), true
	}
	r.Reproduced = r.Error == "" && states["identical"] && !states["different"] && !states["missing"]
	return nil
}
