// Package variables shows what a kernel holds.
package variables

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/kernel"
	"omicos/ui/anndata"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/tableview"
	"omicos/ui/theme"
)

// Panel lists a kernel's variables. It asks only while it is drawn and the kernel is idle.
type Panel struct {
	// Active says that it has the keys.
	Active bool
	Kernel execution.KernelRef

	env       *pane.Env
	variables []kernel.Variable
	list      draw.List
	// generation is the kernel that they are from, and version how recent they are.
	generation string
	version    uint64
	asking     bool
}

// New returns a Panel.
func New(env *pane.Env) *Panel { return &Panel{env: env} }

// Scopes lists the keys of the panel and of its tables.
func Scopes() []keys.Scope { return append(tableview.Scopes(), new(Panel).scope()) }

func (p *Panel) scope() keys.Scope {
	none := func() string { return p.env.Because(len(p.variables) == 0, "There are no variables.") }
	return keys.Scope{Name: "variables", Title: "Variables", Within: "notebooks", Actions: append(pane.ListActions(&p.list),
		keys.Do("open", "Open as a table, or show the summary", p.open, "enter").Hinted("open").Unless(none),
		keys.Do("summary", "Show the summary", p.summarise, "i").Hinted("summary").Unless(none),
	)}
}

// Focus implements pane.View.
func (p *Panel) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{p.scope()}} }

func (p *Panel) open() {
	if v := p.variables[p.list.Index]; v.Type == "AnnData" {
		anndata.OpenVariable(p.env, p.Kernel, v.Name)
	} else if v.Tabular {
		tableview.OpenVariable(p.env, p.Kernel, v.Name)
	} else {
		p.summarise()
	}
}

func (p *Panel) summarise() {
	v := p.variables[p.list.Index]
	dialog.Page(p.env, v.Name, dialog.Lines(strings.Join(append([]string{strings.Join(facts(v), "  "), ""}, details(v)...), "\n")))
}

func (p *Panel) refresh() {
	status := p.env.Kernel(p.Kernel.Kernel)
	if status.Generation != p.generation {
		p.variables, p.generation, p.version = nil, status.Generation, 0
	}
	if status.State != execution.Ready || p.asking || p.version == p.env.Kernels.Version {
		return
	}
	p.asking, p.version = true, p.env.Kernels.Version
	pane.Call(p.env, execution.OpVariables, p.Kernel, func(variables []kernel.Variable, err error) {
		if p.asking = false; err == nil && p.generation == status.Generation {
			p.variables = variables
		}
	})
}

func shapeOf(v kernel.Variable) string {
	var sizes []string
	for _, size := range v.Shape {
		sizes = append(sizes, strconv.Itoa(size))
	}
	return strings.Join(sizes, "×")
}

// facts are a variable's type, its shape or value, and its size.
func facts(v kernel.Variable) []string {
	facts := []string{v.Type, cmp.Or(shapeOf(v), v.Preview), ""}
	if facts[1] == v.Type {
		facts[1] = ""
	}
	if v.Bytes >= 1000 {
		facts[2] = human.Bytes(v.Bytes)
	}
	return facts
}

func hasDetails(v kernel.Variable) bool { return len(v.Details) > 0 }

func details(v kernel.Variable) []string {
	if !hasDetails(v) && v.Preview != v.Type {
		return []string{v.Preview}
	}
	return v.Details
}

// Draw implements pane.View.
func (p *Panel) Draw(width, height int) (b draw.Block) {
	p.refresh()
	p.list.SetCount(len(p.variables))
	aside := p.env.Theme.Pen(theme.Aside)
	if len(p.variables) == 0 {
		empty := p.env.T("Variables appear here when code has run.")
		if p.env.Kernel(p.Kernel.Kernel).State == execution.Busy {
			empty = p.env.T("Variables appear here when the kernel is idle.")
		}
		b.Add(draw.Paragraph(aside, empty, width)...)
		return b
	}
	if first := slices.IndexFunc(p.variables, hasDetails); !p.Active && first >= 0 && !hasDetails(p.variables[p.list.Index]) {
		p.list.Index = first
	}
	var summary []string
	for _, line := range p.variables[p.list.Index].Details {
		if slot, names, found := strings.Cut(render.Plain(line, 3*(width-6)), ": "); found {
			line = p.env.Paint(theme.Marker, slot) + " " + names
		} else {
			line = slot
		}
		summary = append(summary, draw.Paragraph("", line, width)...)
	}
	if summary != nil {
		title := render.Plain(p.variables[p.list.Index].Name, width)
		summary = append([]string{"", draw.Rule(p.env.Theme.Pen(theme.Rule), "─", title, "", width-1)}, summary...)
		summary = summary[:min(len(summary), max(height/2, height-len(p.variables)))]
	}
	nameWidth, typeWidth := 0, 0
	for _, v := range p.variables {
		nameWidth, typeWidth = max(nameWidth, ansi.StringWidth(v.Name)), max(typeWidth, ansi.StringWidth(v.Type))
	}
	nameWidth, typeWidth = min(nameWidth, width*2/7), min(typeWidth, 9)
	b = p.list.Draw(p.env.Theme, width, height-len(summary), p.Active, func(i, width int) string {
		v, f := p.variables[i], facts(p.variables[i])
		column := func(text string, width int) string { return draw.Pad(render.Plain(text, width), width) }
		return draw.Spread(column(v.Name, nameWidth)+" "+aside.Paint(column(f[0], typeWidth))+" "+render.Plain(f[1], width), aside.Paint(f[2]), width)
	})
	b.Add(summary...)
	return b
}
