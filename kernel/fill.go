package kernel

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel/frame"
	"omicos/kernel/supervisor"
)

// vitalsEvery is how often a kernel's own side measures it, besides at the end of each request.
const vitalsEvery = time.Second

// Fill starts the order's kernel on this node, and supervises it until it or commands end.
// Among the supervisor's frames it tells the owner what cannot be seen from elsewhere.
func (o Order) Fill(ctx context.Context, node string, commands io.Reader, tell func(frame.Kind, []byte)) error {
	spec, choice, err := o.spec(ctx)
	if err != nil {
		return fmt.Errorf("on %s, %w", node, err)
	}
	tell(frame.Place, jsonx.Raw(Place{Node: node, Substitution: choice.Substitution()}))
	tell(frame.Env, []byte(strings.Join(spec.Env, "\x00")))
	frames, toFrames := io.Pipe()
	go func() {
		start := bytes.NewReader(frame.Append(nil, frame.Start, jsonx.Raw(spec.launch())))
		_ = toFrames.CloseWithError(supervisor.Main(io.MultiReader(start, commands), toFrames))
	}()
	g := gauge{tell: tell, info: Info{Language: spec.Language}}
	for buffered := bufio.NewReaderSize(frames, 64<<10); ; {
		kind, payload, err := frame.Read(buffered)
		switch {
		case err != nil:
			return nil
		case kind == frame.Spawned:
			_ = jsonx.Unmarshal(payload, &g.info.PID)
		case kind == frame.Ready:
			_ = jsonx.Unmarshal(payload, &g.info)
			g.read()
			go func() {
				for range time.Tick(vitalsEvery) {
					g.read()
				}
			}()
		case kind == frame.Done:
			g.read()
		}
		tell(kind, payload)
	}
}

// gauge reports a kernel's vitals when they change.
type gauge struct {
	tell     func(frame.Kind, []byte)
	info     Info
	packages packageCache

	mu          sync.Mutex
	last        vitals
	fingerprint string
}

func (g *gauge) read() {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := vitals{Memory: proc.MemoryOf(g.info.PID)}
	now.Used, now.Limit = proc.Pressure(now.Memory)
	if environment := g.packages.environment(g.info); environment.Fingerprint != g.fingerprint {
		now.Environment, g.fingerprint = &environment, environment.Fingerprint
	}
	if now != g.last {
		g.last = now
		g.tell(frame.Vitals, jsonx.Raw(now))
	}
}
