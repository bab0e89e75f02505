package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omicos/data/anndata"
	"omicos/internal/atomicfile"
)

func newDataPlot(app *app) *cobra.Command {
	var (
		s     = anndata.Defaults()
		genes []string
		raw   bool
	)
	command := &cobra.Command{
		Use: "plot FILE IMAGE", Short: "Plot straight from an h5ad file",
		Long: "Draw an embedding, distribution, dotplot, boxplot or violin from an .h5ad, .h5mu or 10x .h5 file,\n" +
			"reading only the columns that it needs. IMAGE ends in .png, .svg or .pdf. Values are shown as stored.\n" +
			"It needs a Python with h5py and matplotlib. --json also prints the plot's numbers.",
		Example: "  omicos data plot atlas.h5ad umap.png --obs cell_type --all\n" +
			"  omicos data plot atlas.h5ad markers.pdf --kind dotplot --gene CD3E,MS4A1,LYZ --group-by leiden --raw\n" +
			"  omicos data plot atlas.h5ad depth.png --kind violin --obs n_counts --group-by donor",
		Args: cobra.ExactArgs(2),
	}
	flags := command.Flags()
	flags.StringVar(&s.Plot, "kind", s.Plot, "embedding, distribution, dotplot, boxplot or violin (`PLOT`)")
	flags.StringVar(&s.Embedding, "embedding", "", "the `KEY` in obsm; by default X_umap, or the next most usual")
	flags.IntSliceVar(&s.Axes, "axes", s.Axes, "the embedding's two columns, from 0 (`X,Y`)")
	flags.StringVar(&s.Field, "obs", "", "show this `COLUMN` of obs")
	flags.StringSliceVar(&genes, "gene", nil, "show this feature or, in a dotplot, these (`ID,ID`)")
	flags.StringVar(&s.GroupBy, "group-by", "", "the `COLUMN` of obs that groups a dotplot, boxplot or violin")
	flags.StringVar(&s.Layer, "layer", "", "read features from the layer `NAME` instead of X")
	flags.BoolVar(&raw, "raw", false, "read features from raw instead of X")
	flags.Float64Var(&s.Threshold, "threshold", 0, "a dot's area is the share of cells above this `VALUE`")
	flags.IntVar(&s.MaxPoints, "cells", s.MaxPoints, "sample `N` cells")
	flags.BoolVar(&s.AllCells, "all", false, "use every cell")
	flags.IntVar(&s.Seed, "seed", 0, "the sample's `SEED`")
	addModalityFlag(command, &s.Modality)
	asJSON := addJSONFlag(command)
	for _, rivals := range [][]string{{"obs", "gene"}, {"layer", "raw"}, {"cells", "all"}} {
		command.MarkFlagsMutuallyExclusive(rivals...)
	}
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if raw {
			s.Source = "raw"
		}
		switch s.Features = genes; {
		case len(genes) > 1 && s.Plot != anndata.Dotplot:
			return usageErrorf("only a dotplot takes several genes; add --kind dotplot")
		case s.GroupBy != "" && !s.Grouped():
			return usageErrorf("--group-by is for --kind dotplot, boxplot or violin; --obs colours an embedding")
		case len(genes) > 0:
			s.Color, s.Field = "feature", genes[0]
		case s.Field != "":
			s.Color = "obs"
		}
		image := arguments[1]
		in := anndata.PlotInput{Path: arguments[0], Settings: s, Format: strings.TrimPrefix(strings.ToLower(filepath.Ext(image)), ".")}
		if !slices.Contains([]string{"png", "svg", "pdf"}, in.Format) {
			return usageErrorf("the image's name ends in .png, .svg or .pdf, and %s does not", image)
		}
		if _, err := s.Checked(); err != nil {
			return usageErrorf("%w", err)
		}
		if err := atomicfile.Probe(image); err != nil {
			return err
		}
		return app.withReader(func(reader anndata.Reader) error {
			figure, err := reader.Plot(command.Context(), in)
			if err == nil {
				err = atomicfile.WriteBytes(image, figure.Image, 0o666)
			}
			if err != nil || !*asJSON {
				return err
			}
			return printJSON(figure.Receipt)
		})
	}
	return command
}
