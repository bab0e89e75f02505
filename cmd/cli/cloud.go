package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"omicos/cloud"
	"omicos/internal/config"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
)

func (w workspace) cloud() (*cloud.Client, error) {
	return cloud.New(w.config.Personal.Cloud.Base, config.UserState(), rpc.Relayed(w.caller()).Origin == op.FromTerminal)
}

// shop is what the store's commands share.
type shop struct {
	context.Context
	cloud.Account
	client      *cloud.Client
	asJSON, yes bool
}

// cloudCommand completes a command with the function that runs it.
type cloudCommand func(command *cobra.Command, run func(s shop, arguments []string) error) *cobra.Command

func newCloud(app *app) *cobra.Command {
	root := &cobra.Command{
		Use: "cloud COMMAND", Short: "Buy and manage OmicOS cloud subscriptions (optional)",
		Long: "Buy and manage OmicOS cloud subscriptions. No other command needs an account or contacts the store.\n" +
			"Logging in and any change need a terminal. This client has not been verified against the real service.",
		Example: "  omicos cloud login\n  omicos cloud plans\n  omicos cloud buy pro --period yearly --pay alipay",
	}
	var s shop
	root.PersistentFlags().BoolVar(&s.asJSON, "json", false, "print JSON")
	root.PersistentFlags().BoolVarP(&s.yes, "yes", "y", false, "do not ask before a change")
	complete := func(command *cobra.Command, run func(shop, []string) error) *cobra.Command {
		command.Long = cmp.Or(command.Long, command.Short+".")
		if command.Args == nil {
			command.Args = cobra.NoArgs
		}
		command.RunE = func(_ *cobra.Command, arguments []string) error {
			w, err := app.workspace(".")
			if err == nil {
				s.client, err = w.cloud()
			}
			if s.Context = context.Background(); err == nil {
				s.Account, err = s.client.Account()
			}
			if err != nil {
				return err
			}
			return run(s, arguments)
		}
		return command
	}
	root.AddCommand(
		complete(&cobra.Command{Use: "status", Short: "Say who is logged in, with their memberships", Example: "  omicos cloud status"}, shop.status),
		complete(&cobra.Command{Use: "login", Short: "Log in, by approving a code in a browser on any device", Example: "  omicos cloud login"}, shop.login),
		complete(&cobra.Command{Use: "logout", Short: "Forget the login on this machine", Example: "  omicos cloud logout"},
			func(s shop, _ []string) error { return s.client.Logout() }),
		complete(&cobra.Command{Use: "dismiss", Short: "Hide the present expiry reminders", Example: "  omicos cloud dismiss"}, shop.dismiss),
		complete(&cobra.Command{Use: "cancel DOMAIN", Short: "Cancel the subscription in a domain", Example: "  omicos cloud cancel omics", Args: cobra.ExactArgs(1)},
			func(s shop, domain []string) error { return s.setRenewal(domain[0], false) }),
		complete(&cobra.Command{Use: "restore DOMAIN", Short: "Take back a cancellation", Example: "  omicos cloud restore omics", Args: cobra.ExactArgs(1)},
			func(s shop, domain []string) error { return s.setRenewal(domain[0], true) }),
	)
	root.AddCommand(buyingCommands(complete)...)
	root.AddCommand(invoiceCommands(complete)...)
	return root
}

func (s shop) confirm(format string, arguments ...any) error {
	question := human.Text(fmt.Sprintf(format, arguments...))
	if s.yes {
		return nil
	}
	if agreed, err := confirm(question); !agreed {
		return cmp.Or(err, errors.New("nothing was changed"))
	}
	return nil
}

func (s shop) login([]string) error {
	login, err := s.BeginLogin(s)
	if err != nil {
		return err
	}
	say(os.Stdout, "Open %s on any device, and enter the code %s before %s.", login.Address, login.Code, login.ExpiresAt.Local().Format(time.TimeOnly))
	if err := s.AwaitLogin(s); err != nil {
		return err
	}
	account, err := s.client.Account()
	if account.User != nil {
		say(os.Stdout, "Logged in as %s.", account.User.Name())
	}
	return err
}

func (s shop) status([]string) (err error) {
	var status struct {
		cloud.Account
		*cloud.Standing
	}
	if status.Account = s.Account; s.User != nil {
		standing, err := s.Standing(s)
		if status.Standing = &standing; err != nil {
			return fmt.Errorf("logged in as %s, but %w", s.User.Name(), err)
		}
	}
	if s.asJSON {
		return printJSON(status)
	}
	if s.User == nil {
		say(os.Stdout, "Not logged in to %s. Nothing local needs an account; omicos cloud login gives you one.", s.Server)
		return nil
	}
	table := newTable()
	say(table, "Logged in to %s as %s.\n\nDOMAIN\tPLAN\tFROM\tUNTIL\tRENEWS", s.Server, s.User.Name())
	for _, m := range status.Memberships {
		say(table, "%s\t%s\t%s\t%s\t%s", m.Domain, m.Plan, m.Origin(), m.ExpiresAt.Day(), map[bool]string{true: "yes", false: "no"}[m.Renews()])
	}
	for _, r := range status.Reminders {
		when := "ends in " + human.Count(r.DaysLeft, "day")
		if r.Expired() {
			when = "has expired"
		}
		say(table, "\n%s in %s %s. Renew it with: omicos cloud buy %[1]s --domain %[2]s", r.Plan, r.Domain, when)
	}
	return table.Flush()
}

func (s shop) dismiss([]string) error {
	standing, err := s.Standing(s)
	if err != nil {
		return err
	}
	return s.Dismiss(standing.Reminders...)
}

func (s shop) setRenewal(domain string, renew bool) error {
	standing, err := s.Standing(s)
	for _, m := range standing.Memberships {
		if m.Domain != domain {
			continue
		}
		if m.Origin() == cloud.LabSeat {
			return fmt.Errorf("%s is a seat in a lab, which its owner manages; see omicos cloud labs", domain)
		}
		verb := map[bool]string{true: "Restore", false: "Cancel"}[renew]
		if err := s.confirm("%s %s in %s, which runs until %s?", verb, m.Plan, domain, m.ExpiresAt.Day()); err != nil {
			return err
		}
		if err := s.SetRenewal(s, domain, renew); err != nil {
			return err
		}
		return s.status(nil)
	}
	return cmp.Or(err, fmt.Errorf("you have no membership in the domain %q; omicos cloud status lists them", domain))
}
