package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"omicos/cloud"
)

func buyingCommands(complete cloudCommand) []*cobra.Command {
	var wanted cloud.Selection
	var before string
	var noWait bool
	plans := complete(&cobra.Command{Use: "plans", Short: "List the plans, with today's prices", Example: "  omicos cloud plans --domain omics"},
		func(s shop, _ []string) error { return printResult(s.asJSON, printPlans)(s.Plans(s, wanted.Domain)) })
	buy := complete(&cobra.Command{
		Use: "buy PLAN", Short: "Order a plan, and show the QR code to pay it", Args: cobra.ExactArgs(1),
		Long:    "Show a quote, order it once you agree, and show the QR code to pay it. Stopping ends the wait, not the order.",
		Example: "  omicos cloud buy pro --period yearly --pay alipay\n  omicos cloud buy lab --seats 5 --lab-name 'Liver lab'",
	}, func(s shop, arguments []string) error {
		wanted.Plan = arguments[0]
		return s.buy(wanted, noWait)
	})
	seats := complete(&cobra.Command{Use: "seats LAB COUNT", Short: "Change the number of seats in a lab that you own", Example: "  omicos cloud seats lab_1 8", Args: cobra.ExactArgs(2)},
		func(s shop, arguments []string) error {
			count, _ := strconv.Atoi(arguments[1]) // zero is refused with the range
			return s.buy(cloud.Selection{LabID: cloud.ID(arguments[0]), Seats: count, Provider: wanted.Provider}, noWait)
		})
	orders := complete(&cobra.Command{Use: "orders [ORDER]", Short: "List the orders placed from this device, or reopen one", Example: "  omicos cloud orders", Args: cobra.MaximumNArgs(1)},
		func(s shop, arguments []string) error {
			if len(arguments) == 0 {
				return printResult(s.asJSON, printOrders)(s.Orders(cloud.ID(before)))
			}
			return printResult(s.asJSON, func(order cloud.Order) error { return s.pay(order, noWait) })(s.Reopen(s, cloud.ID(arguments[0])))
		})
	labs := complete(&cobra.Command{Use: "labs", Short: "List your labs, and the price of a seat", Example: "  omicos cloud labs"},
		func(s shop, _ []string) error { return printResult(s.asJSON, s.printLabs)(s.Labs(s)) })
	for _, command := range []*cobra.Command{plans, buy} {
		command.Flags().StringVar(&wanted.Domain, "domain", "", "the service `DOMAIN`, if not the store's default")
	}
	for _, command := range []*cobra.Command{buy, seats} {
		command.Flags().StringVar(&wanted.Provider, "pay", cloud.Providers()[0], "pay with "+strings.Join(cloud.Providers(), " or "))
	}
	for _, command := range []*cobra.Command{buy, seats, orders} {
		command.Flags().BoolVar(&noWait, "no-wait", false, "show the QR code, but do not wait for the payment")
	}
	buy.Flags().StringVar(&wanted.Period, "period", cloud.Periods()[0], strings.Join(cloud.Periods(), ", "))
	buy.Flags().IntVar(&wanted.Seats, "seats", 0, "for the plan lab, how many seats")
	buy.Flags().StringVar((*string)(&wanted.LabID), "lab", "", "for the plan lab, the `ID` of a lab that you own")
	buy.Flags().StringVar(&wanted.LabName, "lab-name", "", "for the plan lab, the `NAME` of a new lab")
	orders.Flags().StringVar(&before, "before", "", "continue after this `ORDER`")
	return []*cobra.Command{plans, buy, orders, labs, seats}
}

func printPlans(plans []cloud.Plan) error {
	table := newTable()
	say(table, "PLAN\tNAME\t%s\t", strings.ToUpper(strings.Join(cloud.Periods(), "\t")))
	for _, plan := range plans {
		say(table, "%s\t%s\t%s\t%s", plan.Code, plan.Title(), strings.Join(plan.Prices(), "\t"), plan.Tagline)
	}
	return table.Flush()
}

func (s shop) printLabs(labs []cloud.Lab) error {
	table := newTable()
	say(table, "LAB\tNAME\tSEATS\tSTATUS\tYOU ARE")
	for _, lab := range labs {
		say(table, "%s\t%s\t%d\t%s\t%s", lab.ID, lab.Name, lab.Seats, lab.Status, map[bool]string{true: "owner", false: "member"}[s.Owns(lab)])
	}
	if pricing, err := s.LabPricing(s); err == nil && pricing.CanPurchase {
		say(table, "\nA seat costs %s a month or %s a year; a lab has at least %d.", pricing.Monthly.Cents(), pricing.Yearly.Cents(), pricing.MinSeats)
	}
	return table.Flush()
}

func printOrders(page cloud.OrderPage) error {
	table := newTable()
	say(table, "ORDER\tPLACED\tAMOUNT\tPAY WITH\tSTATUS")
	for _, order := range page.Orders {
		say(table, "%s\t%s\t%s\t%s\t%s", order.OrderNo, order.CreatedAt.Local().Format(time.DateTime), order.Amount.Cents(), order.Provider, order.Status)
	}
	if say(table, "\nThese are %s.", page.Scope); page.Next != "" {
		say(table, "More: omicos cloud orders --before %s", page.Next)
	}
	return table.Flush()
}

func (s shop) buy(wanted cloud.Selection, noWait bool) error {
	quote, err := s.Quote(s, wanted)
	if err != nil {
		return err
	}
	for _, term := range quote.Terms() {
		say(os.Stderr, "%-9s %s", term[0], term[1])
	}
	say(os.Stderr, "The store's order sets the final amount.")
	if err := s.confirm("Place this order as %s?", s.User.Name()); err != nil {
		return err
	}
	return printResult(s.asJSON, func(outcome cloud.Outcome) error {
		if text := strings.TrimSpace(outcome.Message + "\n" + outcome.RecoveryWarning); text != "" {
			say(os.Stdout, "%s", text)
		}
		if outcome.Order == nil {
			say(os.Stdout, "The store asks for no payment.")
			return nil
		}
		return s.pay(*outcome.Order, noWait)
	})(s.Confirm(s, quote.ID))
}

func (s shop) pay(order cloud.Order, noWait bool) error {
	say(os.Stdout, "Order %s: %s with %s.", order.OrderNo, order.Amount.Cents(), order.Provider)
	if order.PayURL != "" {
		rows, err := cloud.QR(order.PayURL)
		if err != nil {
			say(os.Stdout, "%v: %s", err, order.PayURL)
		}
		for _, row := range rows {
			if isTerminal(os.Stdout) {
				row = cloud.QRPen.Styled(row)
			}
			fmt.Println(row)
		}
		if say(os.Stdout, "Scan this to pay. omicos cloud orders %s shows it again.", order.OrderNo); noWait {
			return nil
		}
	}
	for order.PayURL != "" {
		time.Sleep(cloud.PaymentPoll)
		if checked, err := s.Check(s, order); err == nil {
			order = checked
		} else if !cloud.Passing(err) || time.Now().After(order.ExpiresAt.Time) {
			return fmt.Errorf("%w; the order stands, and omicos cloud orders reopens it", err)
		}
	}
	if order.Status != cloud.Paid {
		return fmt.Errorf("the order cannot be paid from here: the store says that it is %s, or has changed its terms", order.Status)
	}
	say(os.Stdout, "Paid.")
	return s.status(nil)
}
