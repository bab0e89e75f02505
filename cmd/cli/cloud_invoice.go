package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"omicos/cloud"
)

func invoiceCommands(complete cloudCommand) []*cobra.Command {
	list := func(s shop, _ []string) error { return printResult(s.asJSON, printInvoicing)(s.Invoicing(s)) }
	var wanted cloud.InvoiceRequest
	request := complete(&cobra.Command{
		Use: "invoice ORDER...", Short: "Ask for an invoice over paid orders", Args: cobra.MinimumNArgs(1),
		Example: "  omicos cloud invoice ord_1 ord_2 --buyer 'Liver Institute' --type company --tax-id 91110000",
	}, func(s shop, orders []string) error {
		wanted.Orders = orders
		if err := s.confirm("Ask for a %s invoice to %s over %s?", wanted.Kind, wanted.Buyer, strings.Join(orders, ", ")); err != nil {
			return err
		}
		if err := s.RequestInvoice(s, wanted); err != nil {
			return err
		}
		return list(s, nil)
	})
	flags := request.Flags()
	flags.StringVar(&wanted.Buyer, "buyer", "", "the `NAME` on the invoice")
	flags.StringVar(&wanted.BuyerType, "type", "personal", "personal or company")
	flags.StringVar(&wanted.Kind, "kind", "normal", "normal, or for a company special")
	for _, detail := range wanted.Details() {
		flags.StringVar(detail.Value, strings.ReplaceAll(strings.ToLower(detail.Name), " ", "-"), "", "a detail of the invoice")
	}
	_ = request.MarkFlagRequired("buyer")
	return []*cobra.Command{
		complete(&cobra.Command{Use: "invoices", Short: "List paid orders and invoices", Example: "  omicos cloud invoices"}, list),
		request,
		complete(&cobra.Command{Use: "withdraw INVOICE", Short: "Withdraw a request for an invoice", Example: "  omicos cloud withdraw inv_1", Args: cobra.ExactArgs(1)},
			func(s shop, id []string) error {
				if err := s.confirm("Withdraw the invoice %s?", id[0]); err != nil {
					return err
				}
				if err := s.WithdrawInvoice(s, cloud.ID(id[0])); err != nil {
					return err
				}
				return list(s, nil)
			}),
	}
}

func printInvoicing(invoicing cloud.Invoicing) error {
	table := newTable()
	say(table, "Paid %s, of which %s has no invoice. The least invoice is %s; %d of %d asked for today.",
		invoicing.Paid, invoicing.Remaining, invoicing.Least, invoicing.SubmittedToday, invoicing.DailyLimit)
	say(table, "\nORDER\tPAID\tAMOUNT\tPLAN\tINVOICED")
	for _, order := range invoicing.Orders {
		say(table, "%s\t%s\t%s\t%s\t%t", order.OrderNo, order.PaidAt.Day(), order.Amount, order.Plan, order.Invoiced)
	}
	say(table, "\nINVOICE\tASKED\tAMOUNT\tBUYER\tSTATUS")
	for _, invoice := range invoicing.Invoices {
		say(table, "%s\t%s\t%s\t%s\t%s %s", invoice.ID, invoice.CreatedAt.Day(), invoice.Amount, invoice.Buyer, invoice.Status, invoice.Number)
	}
	return table.Flush()
}
