package document

import (
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
)

// checkFileEvery is how often a watched file is looked at. Network file systems send no notices.
const checkFileEvery = time.Second

func (s *Service) watch(call op.Call, in WatchInput) (View, error) {
	ticker := time.NewTicker(checkFileEvery)
	defer ticker.Stop()
	for {
		d, err := s.find(in.ID)
		if err != nil {
			return View{}, err
		}
		_, stirred := d.stirred.Now()
		kernels := s.executions.Changed()
		if view := d.view(call.Caller, in.Seen); view.Version != in.Seen {
			return view, nil
		}
		select {
		case <-stirred:
		case <-kernels:
		case <-call.Done():
			return View{}, call.Err()
		case <-ticker.C:
			if d.editing.TryLock() {
				_ = d.load() // a failure shows as the heading's problem
				d.editing.Unlock()
			}
		}
	}
}

// view returns what changed after the version seen.
func (d *document) view(caller *op.Caller, seen uint64) View {
	d.mu.Lock()
	defer d.mu.Unlock()
	heading := d.record.heading()
	heading.Kernelspec, heading.Problem = d.content.KernelName(), d.problem
	if heading != d.heading {
		d.heading, d.version = heading, d.next()
	}
	view := View{Heading: heading, States: map[string]CellState{}}
	view.Kernel = d.kernelName(caller)
	if view.CellsChanged = d.cellsVersion > seen; view.CellsChanged {
		view.Cells = d.cells
	}
	upstream := d.newUpstream(view.Kernel)
	for _, cell := range d.cells {
		state := d.states[cell.ID]
		if now := state.describe(upstream); now != state.told || state.toldAt == 0 {
			d.version = d.next()
			state.told, state.toldAt = now, d.version
		}
		if state.toldAt > seen || view.CellsChanged {
			view.States[cell.ID] = state.told
		}
	}
	view.Version = max(d.version, d.cellsVersion)
	return view
}

func (c *cellState) describe(upstream *upstream) CellState {
	state := CellState{Count: c.stored.count, HasOutputs: c.stored.hasOutputs, RanSource: c.stored.ranSource, OutputVersion: c.outputVersion}
	if c.result != nil {
		state.Count, state.HasOutputs, state.RanSource = c.result.receipt.Count, !c.result.outputs.Empty(), c.result.sourceHash
	}
	state.Unverified = state.HasOutputs && c.shown == nil
	if state.RanSource != "" && state.RanSource != c.sourceHash {
		state.Stale = SourceChanged
	} else if upstream.changedSince(c.shown) {
		state.Stale = UpstreamChanged
	}
	upstream.add(c.shown, state.Stale != "")

	latest := c.last
	if len(c.active) > 0 {
		current := c.active[0]
		if latest = current.receipt; current.prompt != nil {
			state.Asking, state.Prompt, state.Password = true, current.prompt.Text, current.prompt.Password
		}
	}
	if latest != nil {
		state.State, state.Stopping, state.ExecutionID = latest.State, latest.Stopping, latest.ID
		state.StartedAt, state.EndedAt, state.PeakBytes = latest.StartedAt, latest.EndedAt, latest.PeakBytes
		if latest.StartedAt.IsZero() || latest.State == execution.Canceled {
			state.Reason = latest.Error
		}
	}
	return state
}

// upstream finds, going down a notebook, the cells that read a variable which has changed since they ran.
type upstream struct {
	generation string
	// written is when the nearest cell above wrote each variable; a stale cell has yet to.
	written map[string]time.Time
	// outside is when the console, an agent or another notebook last wrote one.
	outside map[string]execution.Write
}

var never = time.Unix(math.MaxInt32*4, 0)

func (d *document) newUpstream(kernelName string) *upstream {
	generation, outside := d.service.executions.Namespace(kernelName)
	maps.DeleteFunc(outside, func(_ string, write execution.Write) bool { return strings.HasPrefix(write.SessionID, d.session("")) })
	return &upstream{generation, map[string]time.Time{}, outside}
}

func (u *upstream) changedSince(ran *execution.Receipt) bool {
	return ran != nil && slices.ContainsFunc(ran.Reads, func(name string) bool {
		return u.written[name].After(ran.StartedAt) || ran.KernelGeneration == u.generation && u.outside[name].At.After(ran.StartedAt)
	})
}

func (u *upstream) add(ran *execution.Receipt, stale bool) {
	if ran == nil {
		return
	}
	for _, name := range ran.Writes {
		if u.written[name] = ran.StartedAt; stale {
			u.written[name] = never
		}
	}
}

var keySeed = maphash.MakeSeed()

func (s *Service) outputs(_ op.Call, in OutputsInput) (Outputs, error) {
	d, err := s.find(in.ID)
	if err != nil {
		return Outputs{}, err
	}
	limit := math.MaxInt
	if in.Brief {
		limit = BriefBytes
	}
	outputs, omittedFromLast, version := d.cellOutputs(in.Cell, limit)
	found := Outputs{Version: version}
	if in.Brief {
		found.Omitted = max(0, len(outputs)-BriefOutputs)
	}
	for i, output := range outputs[found.Omitted:] {
		shown := ShownOutput{Output: &output, OmittedBytes: len(output.Text)}
		output.Text = kernel.LastLines(output.Text, limit)
		if shown.OmittedBytes -= len(output.Text); found.Omitted+i == len(outputs)-1 {
			shown.OmittedBytes += omittedFromLast
		}
		if shown.Key = keyOf(output); slices.Contains(in.Known, shown.Key) {
			shown.Output = nil
		}
		found.Outputs = append(found.Outputs, shown)
	}
	return found, nil
}

func (d *document) cellOutputs(cellID string, limit int) (outputs []kernel.Output, omitted int, version uint64) {
	d.mu.Lock()
	state, at, content := d.states[cellID], d.content.Index(cellID), d.content
	if state != nil {
		if version = state.outputVersion; state.result != nil {
			defer d.mu.Unlock()
			outputs, omitted = state.result.outputs.Glance(limit)
			return outputs, omitted, version
		}
	}
	d.mu.Unlock()
	if at >= 0 {
		outputs = content.Cells[at].Outputs()
	}
	return outputs, 0, version
}

func keyOf(output kernel.Output) string {
	var hash maphash.Hash
	hash.SetSeed(keySeed)
	_, _ = hash.WriteString(string(output.Type) + "\x00" + output.Name + "\x00" + output.ErrorValue + strings.Join(output.Traceback, "\n"))
	_, _ = hash.WriteString(output.Text)
	for _, mime := range slices.Sorted(maps.Keys(output.Data)) {
		_, _ = hash.WriteString(mime)
		_, _ = hash.Write(output.Data[mime])
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}
