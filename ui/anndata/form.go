package anndata

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"omicos/data/anndata"
	"omicos/ui/form"
	"omicos/ui/pane"
)

// A source's value in the form is X, raw, or this and a layer's name.
const layerPrefix = "layer:"

// plotForm is the fields of the explorer's form.
type plotForm struct {
	kind, embedding, axes, color, value, column, gene, genes, source, threshold, group, cells, seed *form.Field
}

func namesOf(elements []anndata.Element, keep func(anndata.Element) bool) (names []string) {
	for _, element := range elements {
		if keep == nil || keep(element) {
			names = append(names, element.Name)
		}
	}
	return names
}

func (p *plotForm) is(kinds ...string) func() bool {
	return func() bool { return slices.Contains(kinds, p.kind.Value()) }
}

// shows is none, obs or feature.
func (p *plotForm) shows() string {
	switch p.kind.Value() {
	case anndata.Embedding:
		return p.color.Value()
	case anndata.Dotplot:
		return "feature"
	}
	return p.value.Value()
}

func (p *plotForm) everyCell() bool { return p.cells.Value() == "" }

func (e *explorer) openForm() {
	env, part, s, p := e.env, e.part(), e.settings, new(plotForm)
	if s.Modality != part.Name {
		s = anndata.Defaults()
	}
	option := func(value, label string) form.Option { return form.Option{Value: value, Label: label} }
	kinds := []form.Option{
		option(anndata.Embedding, env.T("embedding")), option(anndata.Distribution, env.T("distribution")),
		option(anndata.Dotplot, env.T("dot")), option(anndata.Boxplot, env.T("box")), option(anndata.Violin, env.T("violin")),
	}
	embeddings := namesOf(part.Obsm, nil)
	if len(embeddings) == 0 {
		kinds = kinds[1:]
	}
	shown := []form.Option{option("obs", env.T("a column")), option("feature", env.T("a gene")), option("none", env.T("nothing"))}
	var column, gene, sample string
	if s.Color == "obs" {
		column = s.Field
	} else {
		gene = s.Field
	}
	if e.figure.Image != nil && !s.AllCells {
		sample = strconv.Itoa(s.MaxPoints)
	}
	genes := func() []string { return e.genesOf(part.Name, p.source.Value()) }
	grouped, dots := p.is(anndata.Dotplot, anndata.Boxplot, anndata.Violin), p.is(anndata.Dotplot)
	columns := func() []string {
		return namesOf(part.Obs, func(column anndata.Element) bool { return !grouped() || !column.Groups() })
	}

	p.kind = form.Choice(env.T("Plot"), s.Plot, kinds...)
	p.embedding = form.Choice(env.T("Embedding"), cmp.Or(s.Embedding, "X_umap"), form.Options(orBlank(embeddings)...)...).When(p.is(anndata.Embedding))
	p.color = form.Choice(env.T("Colour by"), s.Color, shown...).When(p.is(anndata.Embedding))
	p.value = form.Choice(env.T("Show"), s.Color, shown[:2]...).When(p.is(anndata.Distribution, anndata.Boxplot, anndata.Violin))
	p.column = form.Text(env.T("Column"), column).Required().Among(columns).When(func() bool { return p.shows() == "obs" })
	p.gene = form.Text(env.T("Gene"), gene).Required().Among(genes).When(func() bool { return p.shows() == "feature" && !dots() })
	p.genes = form.Text(env.T("Genes"), strings.Join(s.Features, ", ")).Required().Among(genes).Several().When(dots).
		Help(env.T("Up to %d, with commas between them.", anndata.MaxFeatures))
	p.group = form.Text(env.T("Group by"), s.GroupBy).Required().When(grouped).
		Among(func() []string { return namesOf(part.Obs, anndata.Element.Groups) })
	p.source = form.Choice(env.T("Values from"), strings.Replace(s.Source, "layer", layerPrefix+s.Layer, 1), sourcesOf(part)...).
		When(func() bool { return p.shows() == "feature" }).Help(env.T("Values are shown as stored: nothing is normalized or logged."))
	p.threshold = form.Text(env.T("Threshold"), fmt.Sprint(s.Threshold)).When(dots).Help(env.T("A dot's area is the share of cells above this."))
	p.axes = form.Text(env.T("Axes"), fmt.Sprintf("%d, %d", s.Axes[0], s.Axes[1])).When(p.is(anndata.Embedding)).
		Help(env.T("Two of the embedding's columns, counted from 0."))
	p.cells = form.Text(env.T("Cells"), sample).Placeholder(env.T("all")).Help(env.T("A number draws a random sample, which is quicker."))
	p.seed = form.Text(env.T("Seed"), strconv.Itoa(s.Seed)).When(func() bool { return !p.everyCell() })

	fields := []*form.Field{p.kind, p.embedding, p.color, p.value, p.column, p.gene, p.genes, p.group, p.source, p.threshold, p.axes, p.cells, p.seed}
	form.Open(env, strings.TrimSuffix(e.title+" · "+part.Name, " · "), env.T("plot"), fields, func(f *form.Form) {
		if settings, ok := p.read(env, f); ok {
			settings.Modality = part.Name
			e.plot(settings, form.Then[struct{}](f, nil))
		}
	})
}

// orBlank gives a choice that is never shown something to hold.
func orBlank(values []string) []string {
	if len(values) == 0 {
		return []string{""}
	}
	return values
}

func sourcesOf(part anndata.Summary) (sources []form.Option) {
	if part.X != nil || part.Raw == nil && len(part.Layers) == 0 {
		sources = form.Options("X")
	}
	if part.Raw != nil {
		sources = append(sources, form.Option{Value: "raw"})
	}
	for _, layer := range part.Layers {
		sources = append(sources, form.Option{Value: layerPrefix + layer.Name, Label: layer.Name})
	}
	return sources
}

func (p *plotForm) read(env *pane.Env, f *form.Form) (s anndata.Settings, ok bool) {
	s, ok = anndata.Defaults(), true
	s.Plot, s.Embedding, s.Color, s.GroupBy, s.Features = p.kind.Value(), p.embedding.Value(), p.shows(), p.group.Value(), p.genes.Values()
	s.Field = map[string]string{"obs": p.column.Value(), "feature": p.gene.Value()}[s.Color]
	s.Source, s.Layer, _ = strings.Cut(p.source.Value(), ":")
	switch s.Plot {
	case anndata.Embedding:
		if _, err := fmt.Sscan(strings.ReplaceAll(p.axes.Value(), ",", " "), &s.Axes[0], &s.Axes[1]); err != nil {
			f.Refuse(p.axes, env.T("Two of the embedding's columns, counted from 0."))
			return s, false
		}
	case anndata.Dotplot:
		s.Threshold, ok = f.Float(p.threshold)
	}
	if s.AllCells = p.everyCell(); ok && !s.AllCells {
		if s.MaxPoints, ok = f.Int(p.cells); ok {
			s.Seed, ok = f.Int(p.seed)
		}
	}
	return s, ok
}

// genesOf returns what is known, and asks for it once.
func (e *explorer) genesOf(modality, source string) []string {
	if source != "raw" {
		source = "X"
	}
	key, from, known := [2]string{modality, source}, e.origin, e.genes
	if _, asked := known[key]; !asked {
		known[key] = nil
		pane.Go(e.env, func() ([]string, error) { return from.features(e.ctx, modality, source) }, func(names []string, err error) {
			if known[key] = names; err != nil { // as when the kernel is busy
				e.env.After(pane.RetryGap, func() { delete(known, key) })
			}
		})
	}
	return known[key]
}
