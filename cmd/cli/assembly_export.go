package cli

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"omicos/figures/assembly"
	"omicos/figures/page"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/ui/assemblies"
	"omicos/ui/locale"
)

func newAssemblyExport(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "export ID FILE", Short: "Export an assembly as PDF, SVG or PNG",
		Long:    "Show what the export will hold, ask, and write FILE in the format of its extension.\nA PDF needs a terminal, even with --yes. No code is run, and a changed source blocks the export.",
		Example: "  omicos figure assembly export 5c1d09aa figure1.pdf\n  omicos figure assembly export 5c1d09aa figure1.png --attachments none --yes", Args: cobra.ExactArgs(2),
	}
	revision := command.Flags().Int("revision", 0, "export an earlier revision")
	export := addExportFlags(command)
	return onAssemblies(app, command, func(c assemblyCall) error {
		return export(c, assembly.Ref{ID: c.arguments[0], Revision: *revision}, c.arguments[1])
	})
}

// addSettingsFlags returns the function that lays the flags which were given over some settings.
func addSettingsFlags(command *cobra.Command) func(assemblyCall, assembly.Settings) (assembly.Settings, error) {
	var font assembly.Font
	flags := command.Flags()
	dpi := flags.Int("dpi", 0, "how many pixels of the layout make an inch, 72 to 1200 (default: the assembly's own width)")
	attachments := flags.String("attachments", "", "provenance (the default) or none")
	flags.StringVar(&font.Path, "font", "", "set labels in this TTF or OTF `FILE` of the project")
	flags.StringVar(&font.LicenseDeclaration, "font-license", "", "declare what lets you embed that font (`TEXT`)")
	flags.StringVar(&font.SHA256, "font-sha256", "", "the `HASH` that the font must have (default: that of its file now)")
	return func(c assemblyCall, s assembly.Settings) (_ assembly.Settings, err error) {
		if s.Attachments = cmp.Or(*attachments, s.Attachments, assembly.WithProvenance); flags.Changed("dpi") {
			s.DPI = *dpi
		}
		if font.Path != "" {
			font.Path = assembly.InProject(c.project.Root, font.Path)
		}
		if flags.Changed("font") || font != (assembly.Font{}) {
			s.Font, err = font.Hashed(c, c.project.Root)
		}
		return s, err
	}
}

func addExportFlags(command *cobra.Command) func(c assemblyCall, ref assembly.Ref, path string) error {
	flags, settings := command.Flags(), addSettingsFlags(command)
	resolution := flags.Int("resolution", assembly.UsualResolution, "pixels to the inch of a PNG")
	preference := flags.String("preference", "", "start from the settings of this preference (`NAME` or ID)")
	revision := flags.Int("preference-revision", 0, "use an earlier revision of it")
	yes := flags.BoolP("yes", "y", false, "do not ask")
	return func(c assemblyCall, ref assembly.Ref, path string) (err error) {
		request, from := assembly.Request{Ref: ref, Path: assembly.InProject(c.project.Root, path), Resolution: *resolution}, new(assembly.Preference)
		// The host has the last word. This only spares a question that could not count.
		if self := rpc.Relayed(c.caller()); request.Format() == page.PDF && self.Reserved(op.HumanOnly) != nil {
			return self.Reserved(op.HumanOnly)
		} else if *preference != "" {
			if from, err = findPreference(c, *preference, *revision); err != nil {
				return err
			}
		}
		if request.Settings, err = settings(c, from.Settings); err != nil {
			return err
		} else if request.Settings == from.Settings {
			request.Preference = from.Header
		}
		plan, err := assembly.OpPlan.Call(c, c.host, request)
		if err != nil {
			return err
		}
		if say(os.Stderr, "%s", strings.Join(assemblies.Describe(locale.Catalog{}, plan), "\n")); !*yes {
			if agreed, err := confirm("\nExport this?"); !agreed {
				return cmp.Or(err, errors.New("nothing was exported"))
			}
		}
		return printResult(c.asJSON, func(done assembly.Exported) error {
			say(os.Stdout, "Wrote %s (%s), SHA-256 %s", path, human.Bytes(int64(done.Bytes)), done.SHA256)
			return nil
		})(assembly.OpExport.Call(c, c.host, plan.Confirm()))
	}
}
