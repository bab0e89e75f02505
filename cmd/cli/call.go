package cli

import (
	"context"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"omicos/host"
	"omicos/internal/jsonx"
	"omicos/internal/rpc"
)

func newCall(app *app) *cobra.Command {
	return &cobra.Command{
		Use: "call [TOOL ['JSON'|-]]", Short: "Call an agent tool as the owner, and print its JSON result",
		Long: "Call an agent tool as the owner, and print its JSON result. With no tool, list them.\n" +
			"The exit code is 0 when the tool answers, even with the receipt of code that failed.",
		Example: "  omicos call\n  omicos call omicos_science_context\n" +
			`  omicos call omicos_run_python '{"code": "1 + 1", "operation_id": "sum-1"}'`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, arguments []string) (err error) {
			operations := host.Operations()
			if len(arguments) == 0 {
				for _, tool := range operations.Tools() {
					say(os.Stdout, "%s (%s)\n    %s", tool.Name, tool.Class, tool.Summary)
				}
				return nil
			}
			if !operations[arguments[0]].Tool {
				return usageErrorf("there is no tool %q; omicos call lists them", arguments[0])
			}
			input := jsontext.Value(append(arguments, "{}")[1])
			if string(input) == "-" {
				if input, err = io.ReadAll(os.Stdin); err != nil {
					return err
				}
			}
			if err := jsonx.Unmarshal(input, new(jsonx.Object)); err != nil {
				return usageErrorf("the arguments must be one JSON object: %w", err)
			}
			w, err := app.workspace(".")
			if err != nil {
				return err
			}
			if arguments[0] == host.ToolCapabilities.Name {
				// Discovery must answer even when no host can start.
				return printJSON(host.Describe(w.config.Kernels, w.config.Personal))
			}
			return w.withHost(func(client *rpc.Client) error {
				var result jsontext.Value
				if err := client.Call(context.Background(), arguments[0], input, &result); err != nil {
					return err
				}
				return printJSON(result)
			})
		},
	}
}
