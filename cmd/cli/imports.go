package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"omicos/data/imports"
	"omicos/data/urllist"
	"omicos/internal/rpc"
)

func importsCommands(app *app) []*cobra.Command {
	return []*cobra.Command{
		newImport(app), newFetch(app), newImports(app),
		newImportControl(app, imports.Pause, "Pause imports, and keep what has arrived"),
		newImportControl(app, imports.Resume, "Go on with paused imports"),
		newImportControl(app, imports.Cancel, "End imports, and remove what they have staged"),
	}
}

const importHelp = "DIR must exist, and no file in it is ever overwritten. The project's host does the work,\n" +
	"so it goes on if this terminal closes. The same command again resumes what was paused.\n" +
	"The exit code is 0 only if every file was published."

// importFlags are those of both import and fetch.
type importFlags struct {
	wish        urllist.Wish
	size        int64
	operationID string
	follower    importFollower
}

func (f *importFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.wish.Shared.Name, "name", "", "call the file `NAME`")
	flags.StringVar(&f.wish.Shared.ExpectedSHA256, "sha256", "", "publish the file only if its SHA-256 is `HEX`")
	flags.StringVar(&f.wish.Shared.ExpectedMD5, "md5", "", "publish the file only if its MD5 is `HEX`")
	flags.Int64Var(&f.size, "size", 0, "publish the file only if it has this many `BYTES`")
	flags.StringVar(&f.wish.Sums, "sums", "", "check the files against the sums in `FILE`, as from md5sum or sha256sum")
	flags.StringVar(&f.operationID, "operation-id", "", "name this request, so that repeating it starts nothing (`ID`)")
	f.follower.addFlags(command)
}

func newImport(app *app) *cobra.Command {
	var flags importFlags
	command := &cobra.Command{
		Use: "import SRC... DIR", Short: "Copy files into the project, verified and resumable",
		Long: "Copy files into DIR, and check each copy before it gets its name. SRC - is standard input,\nand needs --name.\n\n" + importHelp,
		Example: "  omicos data import /scratch/run7/counts.csv data\n  omicos data import /scratch/run7/*.fastq.gz raw --sums /scratch/run7/md5sum.txt\n" +
			"  ssh cluster omicos -C study data import - study/data --name atlas.h5ad < atlas.h5ad",
		Args: cobra.MinimumNArgs(2),
		RunE: func(command *cobra.Command, arguments []string) (err error) {
			sources := arguments[:len(arguments)-1]
			if slices.Contains(sources, imports.Stdin) && (len(sources) > 1 || flags.wish.Shared.Name == "" || flags.wish.Sums == imports.Stdin) {
				return usageErrorf("standard input is imported alone, and needs --name")
			}
			for _, source := range sources {
				if urllist.IsLink(source) {
					return usageErrorf("to download a URL, use omicos data fetch")
				} else if source != imports.Stdin {
					if source, err = filepath.Abs(source); err != nil {
						return err
					}
				}
				flags.wish.Paths = append(flags.wish.Paths, source)
			}
			return flags.start(app, command, arguments[len(sources)])
		},
	}
	flags.add(command)
	return command
}

func newFetch(app *app) *cobra.Command {
	var flags importFlags
	command := &cobra.Command{
		Use: "fetch URL|LIST DIR", Short: "Download files over HTTPS, verified and resumable",
		Long: "Download a URL, or all that a file lists, into DIR. A list has a URL on each line, with or\n" +
			"without its sum, or is a table such as ENA's file report; - is standard input.\n\n" + importHelp,
		Example: "  omicos data fetch https://example.org/pbmc.h5ad data --sha256 \"$sum\"\n" +
			"  omicos data fetch filereport_read_run_PRJEB1234.tsv raw\n  omicos data fetch urls.txt raw --sums md5sum.txt --background",
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, arguments []string) error {
			if flags.wish.Link = arguments[0]; flags.wish.Link == "" {
				return usageErrorf("the URL is empty")
			}
			return flags.start(app, command, arguments[1])
		},
	}
	flags.add(command)
	command.Flags().StringSliceVar(&flags.wish.Shared.AllowedOrigins, "allow-origin", nil, "also follow redirects to `https://HOST`; may repeat")
	return command
}

func (f *importFlags) start(app *app, command *cobra.Command, directory string) error {
	for _, name := range []string{"sha256", "md5", "sums"} {
		if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
			return usageErrorf("--%s is empty, so nothing would be checked", name)
		}
	}
	if command.Flags().Changed("size") {
		f.wish.Shared.ExpectedBytes = &f.size
	}
	files, notes, err := f.wish.Requests()
	directory, absErr := filepath.Abs(directory)
	w, workspaceErr := app.workspace(".")
	if err := cmp.Or(err, absErr, workspaceErr); err != nil {
		return err
	}
	for _, text := range notes {
		note("%s", text)
	}
	return w.withHost(func(client *rpc.Client) error {
		outcomes, err := imports.OpStart.Call(context.Background(), client, imports.StartInput{
			OperationID: cmp.Or(f.operationID, rand.Text()), Directory: directory, Files: files, Reuse: f.wish.FromList() || len(files) > 1,
		})
		if err != nil {
			return err
		}
		if files[0].Source != imports.Stdin || outcomes[0].ID == "" {
			return f.follower.follow(context.Background(), client, outcomes)
		}
		ctx, stop := context.WithCancelCause(context.Background())
		defer stop(nil)
		go func() {
			if err := imports.Send(ctx, client, outcomes[0].ID, imports.WatchedStdin()); err != nil {
				stop(err)
			}
		}()
		f.follower.background, f.follower.feeding = false, true
		return f.follower.follow(ctx, client, outcomes)
	})
}

func newImports(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "imports", Short: "List imports and downloads",
		Long:    "List the imports that are running, newly failed, paused or queued, and then the rest, the newest first.",
		Example: "  omicos data imports\n  omicos data imports --limit 5000 --json", Args: cobra.NoArgs,
	}
	asJSON, limit := addJSONFlag(command), command.Flags().Int("limit", 50, "list at most `N`")
	command.RunE = func(*cobra.Command, []string) error {
		var view imports.Overview
		w, err := app.workspace(".")
		if err == nil && w.used() {
			err = w.withHost(func(client *rpc.Client) (err error) {
				view, err = imports.OpOverview.Call(context.Background(), client, imports.OverviewInput{Limit: *limit})
				return err
			})
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(view.Receipts)
		case len(view.Receipts) == 0:
			note("nothing has been imported here; see omicos data import --help, or fetch --help")
		case view.More:
			defer note("there may be more (%d under way and %d paused in all); raise --limit to see them", view.Moving, view.Paused)
		}
		for _, receipt := range view.Receipts {
			say(os.Stdout, "%s  %-11s  %s  %s", receipt.ID, receipt.State, receipt.Target, importDetail(receipt))
		}
		return nil
	}
	return command
}

func newImportControl(app *app, action imports.Action, short string) *cobra.Command {
	command := &cobra.Command{
		Use: string(action) + " ID...|--all", Short: short,
		Long:    short + ". omicos data imports lists their IDs; the start of one is enough.",
		Example: "  omicos data " + string(action) + " k3f9\n  omicos data " + string(action) + " --all",
	}
	all := command.Flags().Bool("all", false, "every import that this applies to")
	follower := importFollower{background: true}
	if action == imports.Resume {
		follower.addFlags(command)
	} else {
		command.Flags().BoolVar(&follower.asJSON, "json", false, "print JSON")
	}
	command.RunE = func(_ *cobra.Command, ids []string) error {
		if *all == (len(ids) > 0) || slices.Contains(ids, "") {
			return usageErrorf("give the IDs of imports, or --all")
		}
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		return w.withHost(func(client *rpc.Client) error {
			outcomes, err := imports.OpControl.Call(context.Background(), client, imports.ControlInput{Action: action, IDs: ids, All: *all})
			if err == nil && len(outcomes) == 0 {
				note("there is no import to %s", action)
			}
			return errors.Join(err, follower.follow(context.Background(), client, outcomes))
		})
	}
	return command
}
