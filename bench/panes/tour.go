package main

import "fmt"

// step is some keys, and the texts that answer them. One without a name only leads to the next.
type step struct {
	name, keys string
	shows      []string
}

const esc, enter, tab, backTab, open = "\x1b[27u", "\r", "\t", "\x1b[Z", "\x0f"

func tour(size sizes) []step {
	do := func(name, keys string, shows ...string) step { return step{name, keys, shows} }
	f := fmt.Sprintf
	return []step{
		do("start, to the list of notebooks", "", "notebooks/analysis"),
		do("Notebook: list all", open, "Open a notebook ─", f("/%d ", size.notebooks)),
		do("  find one", "ysis017", "› ysis017", " 1/2 "),
		do("  open it", enter, "cell 0 of 17."),
		do("  go to its end", "G", "cell 49 of 17."),

		do("Data", "2", "▸ counts", "sample00000.csv"),
		do("  open a folder", enter, "▾ counts", "sample00020.csv  "),
		do("  preview a table", "j", "gene_0_"),
		do("  find a file", "/00777", "counts/sample00777.csv"),
		do("  go to it", enter, "gene_777_"),

		do("Pipelines", "3", "flow00.toml", "step2", f("1/%d ", size.runs)),
		do("  next file", "j", f("run $((%d))", size.runs-size.pipelines+1)),
		do("  newest run's output", tab, f("run %d said", size.runs-1)),
		do("  next run's output", "j", f("run %d said", size.runs-2)),

		do("Approvals", "4", "Waiting for you", "done when"),
		do("  next request", "j", " 2/"),

		do("Figures, to the thumbnails", "5", "All figures ─", "▀"),
		do("  open one", enter, "import io"),
		do("", esc, "All figures ─"),
		do("  saved figures", tab, "Saved figures ─", f("Plot %d.", size.saved-1), "▀"),
		do("  assemblies, to the preview", tab, f("Page %d ─", size.assemblies-1), "▀"),
		do("  next assembly", "j", f("Page %d ─", size.assemblies-2), "▀"),

		do("Research", "6", "Waiting for your review", "of the study"),
		do("", tab, "Loop ─"),
		do("  plans", tab, "Plans ─", f("Record %d of the study ─", size.records-3), "Filter"),
		do("  next plan", "j", f("Record %d of the study ─", size.records-6), "Filter"),
		do("", tab, "Methods ─"),
		do("  memory", tab, "Memory ─", "Clusters were"),
		do("  dossiers", tab, "Dossiers ─", f("Record %d of the study ─", size.records-2), "Clusters were"),
		do("", tab+tab+tab, "Search ─"),
		do("  search everything", "/run_17_", "key_added='run_17_'"),

		do("Chat", enter+"7", "No model is set up"),
		do("The palette", "\x10", "Commands ─"),
	}
}
