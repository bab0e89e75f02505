package segment

import (
	"slices"

	"omicos/execution"
	"omicos/kernel"
	"omicos/kernel/usage"
)

// trace adds a task's declared files to those that it was seen to use.
func (r *Runner) trace(a *attempt, end *Event) *execution.Trace {
	if r.kernel == nil {
		return nil
	}
	used := usage.Merge(r.kernel.used)
	r.kernel.used, r.tracer.Root = nil, r.Spec.Dir
	used.Exited(r.Spec.Dir) // if it has not, nothing has changed
	places := map[usage.Path]int{}
	for i, file := range used.Files {
		places[file.Path], places[file.Target] = i, i
	}
	for _, pin := range end.Inputs {
		path := usage.Path(r.path(pin.Path))
		if at, seen := places[path]; !seen {
			used.Files = append(used.Files, usage.File{Path: path, How: usage.Declared, Read: &pin.Entry})
		} else if read := used.Files[at].Read; read != nil && read.Stamp == pin.Stamp {
			*read = pin.Entry
		}
	}
	// The pins come after the kernel's exit, which may have been what closed the files.
	for _, pin := range end.Files {
		path := usage.Path(r.path(pin.Path))
		if at, seen := places[path]; seen && used.Files[at].Wrote != nil {
			used.Files[at].Wrote = &pin.Entry
		} else if slices.Contains(a.Replaces, pin.Path) {
			used.Files = append(used.Files, usage.File{Path: path, How: usage.Declared, Wrote: &pin.Entry})
		}
	}
	trace := r.tracer.Next(a.ExecutionID, kernel.Result{Used: &used})
	trace.Parameters = a.unit.Parameters
	return trace
}
