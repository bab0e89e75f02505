package textformat

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (c Cell) chunkOpening() (opening, bool) {
	return parseOpening(strings.TrimRight(c.Origin.head, "\r\n"))
}

// chooseKernel follows Quarto: any R chunk makes an R document, unless the front matter names a kernel.
func (f *File) chooseKernel(header *yaml.Node) {
	spec, language := kernelspecIn(header), ""
	for _, cell := range f.Cells {
		o, _ := cell.chunkOpening()
		engine := strings.ToLower(o.engine)
		if engine == "r" && spec.Name == "" || language == "" && slices.Contains([]string{"r", "python", "julia"}, engine) {
			language = engine
		}
	}
	for _, usual := range []Kernelspec{UsualKernelspec("python"), UsualKernelspec("r")} {
		if spec.Name == usual.Name {
			language = usual.Language
		}
	}
	f.Kernel = spec.completed(cmp.Or(language, f.format.language()))
}

var (
	// computingEngines leaves out those that only add to the page, such as css and mermaid.
	computingEngines = []string{"r", "python", "julia", "bash", "sh", "zsh", "perl", "sql", "rcpp", "stan"}
	borrowingOptions = []string{"child", "code", "file", "ref.label", "ref-label"}
)

func (f *File) tagChunks(defaults []option) {
	for i := range f.Cells {
		cell := &f.Cells[i]
		o, isChunk := cell.chunkOpening()
		if !isChunk {
			continue
		}
		texts := sourceLines(cell.Source)
		options := chunkOptions(o.options, texts)
		engine := cmp.Or(strings.Trim(valueOf(options, "engine"), `"'`), o.engine)
		_, off, condition := setting(valueOf(slices.Concat(defaults, options), "eval"))
		switch {
		case !strings.EqualFold(engine, f.Kernel.engine()):
			options = append(options, option{"eval", "false"})
			if !off && slices.Contains(computingEngines, strings.ToLower(engine)) {
				cell.Origin.OtherEngine = engine
			}
		case !off:
			cell.Origin.Condition = condition
			if at := slices.IndexFunc(options, func(o option) bool { return slices.Contains(borrowingOptions, o.name) }); at >= 0 {
				cell.Origin.Borrows = options[at].name
			}
		}
		cell.Tags = writtenTags(options, texts)
		for _, tag := range impliedTags(slices.Concat(defaults, options)) {
			if !slices.Contains(cell.Tags, tag) {
				cell.Tags = append(cell.Tags, tag)
			}
		}
		if o.options != "" || cell.Tags != nil {
			cell.Heading = Heading{o.String(), cell.Tags}
		}
		cell.Origin.cell.Tags = cell.Tags
		defaults = append(defaults, defaultsSetBy(*cell)...)
	}
}

// followJupytext notes whether this is its R Markdown for Python, where magics are comments as in a script.
func (f *File) followJupytext(header *yaml.Node) {
	f.commentsMagics = f.format == RMarkdown && f.Kernel.engine() == "python" && child(header, "jupyter", "jupytext") != nil
}

func (f *File) uncommentMagics() {
	for i := range f.Cells {
		cell := &f.Cells[i]
		if o, _ := cell.chunkOpening(); o.engine == "python" {
			source := strings.Join(changeMagics(sourceLines(cell.Source), uncomment), "\n")
			cell.Origin.hasCommentedMagics = source != cell.Source
			cell.Source, cell.Origin.cell.Source = source, source
		}
	}
}
