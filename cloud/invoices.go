package cloud

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"omicos/internal/op"
)

// Invoicing is the paid orders, and the invoices asked for.
type Invoicing struct {
	Paid           Cents       `json:"paid_cents"`
	Invoiced       Cents       `json:"invoiced_cents"`
	Remaining      Cents       `json:"remaining_cents"`
	Least          Cents       `json:"min_invoice_cents"`
	LeastSpecial   Cents       `json:"min_special_invoice_cents,omitzero"`
	DailyLimit     int         `json:"daily_limit"`
	SubmittedToday int         `json:"submitted_today"`
	Orders         []PaidOrder `json:"orders"`
	Invoices       []Invoice   `json:"invoices"`
}

// PaidOrder is one that an invoice can cover.
type PaidOrder struct {
	OrderNo  ID     `json:"order_no"`
	Amount   Cents  `json:"amount_rmb_cents"`
	Plan     string `json:"plan_code"`
	Domain   string `json:"domain,omitempty"`
	PaidAt   Moment `json:"paid_at"`
	Invoiced Flag   `json:"invoiced"`
}

// Invoice is pending, issued or voided.
type Invoice struct {
	ID        ID     `json:"id"`
	Buyer     string `json:"buyer_title"`
	Amount    Cents  `json:"amount_rmb_cents"`
	Status    string `json:"status"`
	Number    string `json:"invoice_no,omitempty"`
	CreatedAt Moment `json:"created_at"`
}

// Invoicing asks the store.
func (a Account) Invoicing(ctx context.Context) (Invoicing, error) {
	return ask[Invoicing](ctx, a, request{path: "/api/billing/invoicing"})
}

// Open lists the paid orders that no invoice covers.
func (i Invoicing) Open() (numbers []string) {
	for _, order := range i.Orders {
		if !order.Invoiced {
			numbers = append(numbers, string(order.OrderNo))
		}
	}
	return numbers
}

// InvoiceRequest asks for one invoice over some paid orders.
type InvoiceRequest struct {
	Orders []string `json:"order_nos"`
	// BuyerType is personal or company. Kind is normal, or for a company special.
	BuyerType   string `json:"buyer_type"`
	Buyer       string `json:"buyer_title"`
	Kind        string `json:"invoice_kind"`
	TaxID       string `json:"buyer_tax_id,omitempty"`
	Email       string `json:"buyer_email,omitempty"`
	Address     string `json:"buyer_address,omitempty"`
	Phone       string `json:"buyer_phone,omitempty"`
	Bank        string `json:"buyer_bank,omitempty"`
	BankAccount string `json:"buyer_bank_account,omitempty"`
	Remark      string `json:"remark,omitempty"`
}

// Detail is an optional part of an InvoiceRequest.
type Detail struct {
	Name  string
	Value *string
}

// Details lists the optional parts, for a form or for flags.
func (r *InvoiceRequest) Details() []Detail {
	return []Detail{
		{"Tax ID", &r.TaxID}, {"Email", &r.Email}, {"Address", &r.Address}, {"Phone", &r.Phone},
		{"Bank", &r.Bank}, {"Bank account", &r.BankAccount}, {"Remark", &r.Remark},
	}
}

func (r InvoiceRequest) check() error {
	const mostOrders, longestDetail = 100, 1000
	switch {
	case len(r.Orders) == 0 || len(r.Orders) > mostOrders:
		return op.Errorf(op.Invalid, "an invoice covers from 1 to %d orders", mostOrders)
	case !slices.Contains([]string{"personal normal", "company normal", "company special"}, r.BuyerType+" "+r.Kind):
		return op.Errorf(op.Invalid, "the buyer is personal or company, and only a company gets a special invoice")
	case strings.TrimSpace(r.Buyer) == "" || utf8.RuneCountInString(r.Buyer) > longestID:
		return op.Errorf(op.Invalid, "the buyer's name is 1 to %d characters", longestID)
	case slices.ContainsFunc(r.Details(), func(d Detail) bool { return utf8.RuneCountInString(*d.Value) > longestDetail }):
		return op.Errorf(op.Invalid, "each detail of an invoice is at most %d characters", longestDetail)
	}
	for _, number := range r.Orders {
		if err := checkName("an order's number", number, longestID); err != nil {
			return err
		}
	}
	return nil
}

// RequestInvoice sends the request once.
func (a Account) RequestInvoice(ctx context.Context, wanted InvoiceRequest) error {
	if err := wanted.check(); err != nil {
		return err
	}
	_, err := ask[op.None](ctx, a, request{path: "/api/billing/invoicing/invoices", body: wanted})
	return err
}

// WithdrawInvoice takes a request back.
func (a Account) WithdrawInvoice(ctx context.Context, id ID) error {
	if err := checkName("an invoice's ID", id, longestID); err != nil {
		return err
	}
	_, err := ask[op.None](ctx, a, request{path: "/api/billing/invoicing/invoices/" + string(id) + "/withdraw", body: noBody{}})
	return err
}
