package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/store"
)

func upkeepCommands(app *app) commandList {
	return commandList{newStatus(app), newStop(app), newCheck(app), newSalvage(app), newPrune(app), newDoctor(app), newTakeover(app)}
}

func newStop(app *app) *cobra.Command {
	var in host.StopInput
	var kernelName string
	command := &cobra.Command{
		Use: "stop", Short: "Stop the project's host and its kernels",
		Long: "Stop the project's host and its kernels. Variables are lost; history, outputs and files stay.\n" +
			"While code is running or queued it refuses, unless forced.",
		Example: "  omicos stop\n  omicos stop --force\n  omicos stop --kernel qc.ipynb", Args: cobra.NoArgs,
	}
	command.Flags().BoolVar(&in.Force, "force", false, "also end running and queued code")
	command.Flags().StringVar(&kernelName, "kernel", "", "stop only the kernel with this `NAME`; the next code starts it afresh")
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		client, err := host.Attach(w.project, w.caller())
		if errors.Is(err, host.ErrNotRunning) {
			say(os.Stdout, "No host is running for %s.", w.project.Root)
			return nil
		} else if err != nil {
			return err
		}
		defer client.Close()
		if kernelName != "" {
			return stopKernel(client, kernelName, in.Force)
		}
		if err := host.Stop(client, in); err != nil {
			return err
		}
		say(os.Stdout, "Stopped the host of %s.", w.project.Root)
		return nil
	}
	return command
}

func stopKernel(client *rpc.Client, name string, force bool) error {
	status, err := host.OpStatus.Call(context.Background(), client, op.None{})
	if err != nil {
		return err
	}
	for _, k := range status.Kernels {
		if k.Name == name && k.State == execution.Busy && !force {
			return fmt.Errorf("the kernel %s is busy; wait, or end its work with --force", name)
		}
	}
	if _, err := execution.OpStopKernel.Call(context.Background(), client, execution.KernelRef{Kernel: name}); err != nil {
		return err
	}
	say(os.Stdout, "Stopped the kernel %s.", name)
	return nil
}

func newCheck(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "check", Short: "Verify the project's ledger and stored files",
		Long:    "Verify every record's digest and every stored file's hash. It repairs nothing. Exit 1 on any problem.",
		Example: "  omicos check", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		var report store.Report
		if err == nil && w.used() {
			err = w.withHost(func(client *rpc.Client) (err error) {
				report, err = host.OpCheck.Call(context.Background(), client, op.None{})
				return err
			})
		}
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(report)
		} else {
			for _, problem := range report.Problems {
				say(os.Stdout, "%s", problem)
			}
			verdict := "all intact"
			if len(report.Problems) > 0 {
				verdict = human.Count(len(report.Problems), "problem")
			}
			say(os.Stdout, "Checked %s, %s and %s: %s.", human.Count(report.Records, "record"),
				human.Count(report.Events, "event"), human.Count(report.Files, "file"), verdict)
			if report.Damaged {
				say(os.Stdout, "%s.", store.SalvageAdvice)
			}
		}
		if err == nil && len(report.Problems) > 0 {
			return exitError{code: exitFailure}
		}
		return err
	}
	return command
}

func newTakeover(app *app) *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use: "takeover", Short: "Free a project whose host is on a node that is gone",
		Long: "Free a project whose host was on another node that you can no longer reach. Work goes on in a\n" +
			"copy of the ledger, so a host that is in fact alive cannot damage it. Its kernels are out of reach.\n" +
			"If the host answers after all, nothing is changed.",
		Example: "  omicos takeover", Args: cobra.NoArgs,
	}
	command.Flags().BoolVar(&yes, "yes", false, "do not ask")
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		if host.Holder(w.project) == nil {
			say(os.Stdout, "No host holds %s; there is nothing to take over.", w.project.Root)
			return nil
		}
		original, err := host.TakeOver(w.project, w.caller(), func(unreached error) (err error) {
			if !yes {
				if yes, err = confirm(human.Text(unreached.Error()) + "\nTake the project over now?"); !yes {
					return errors.Join(err, errors.New("nothing was changed"))
				}
			}
			return nil
		})
		if err == nil {
			say(os.Stdout, "The project is free. Run omicos check before you rely on it.")
		}
		if original != "" {
			say(os.Stdout, "The other host's ledger is kept as %s.", original)
		}
		return err
	}
	return command
}
