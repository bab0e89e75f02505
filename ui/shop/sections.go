package shop

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"omicos/cloud"
	"omicos/ui/dialog"
	"omicos/ui/pane"
)

type section int

const (
	plans section = iota
	memberships
	labs
	orders
	invoices
	sectionCount
)

// fetcher asks the store in the background, and returns what lays its answer out in the event loop.
type fetcher func(context.Context, cloud.Account) (lay func() page, err error)

func fetching[T any](fetch func(cloud.Account, context.Context) (T, error), lay func(T) page) fetcher {
	return func(ctx context.Context, account cloud.Account) (func() page, error) {
		got, err := fetch(account, ctx)
		return func() page { return lay(got) }, err
	}
}

func (p *Pane) fetcher() fetcher {
	domain, section := p.domain, p.section
	fetch := [...]fetcher{
		plans: fetching(func(account cloud.Account, ctx context.Context) ([]cloud.Plan, error) {
			all, err := account.Plans(ctx, domain)
			if pricing, _ := account.LabPricing(ctx); pricing.CanPurchase {
				all = append(slices.DeleteFunc(all, func(plan cloud.Plan) bool { return plan.Code == cloud.LabPlan }), pricing.Seat())
			}
			return all, err
		}, p.layPlans),
		memberships: fetching(cloud.Account.Standing, p.layMemberships),
		labs:        fetching(cloud.Account.Labs, p.layLabs),
		orders:      fetching(allOrders, p.layOrders),
		invoices:    fetching(cloud.Account.Invoicing, p.layInvoices),
	}[section]
	return func(ctx context.Context, account cloud.Account) (func() page, error) {
		if account.User == nil && section != plans {
			return func() page { return page{note: p.env.T("Press %s to log in.", p.env.Key(p.scope(), "login"))} }, nil
		}
		return fetch(ctx, account)
	}
}

func (p *Pane) layPlans(all []cloud.Plan) page {
	t := p.env.T
	laid := page{
		columns: []string{t("Price plan"), t("monthly"), t("quarterly"), t("yearly"), p.domain},
		note:    t("The cloud is optional: nothing on this machine needs an account. This client has not been verified against the real store."),
	}
	for _, plan := range all {
		if plan.Code == cloud.LabPlan {
			plan.Tagline = t("for each seat")
		}
		r := row{cells: slices.Concat([]string{plan.Title()}, plan.Prices(), []string{plan.Tagline})}
		if len(p.periods(plan)) > 0 {
			r.open = func() { p.buy(plan) }
		}
		laid.rows = append(laid.rows, r)
	}
	return laid
}

func (p *Pane) layMemberships(standing cloud.Standing) page {
	t := p.env.T
	laid := page{columns: []string{t("Domain"), t("Price plan"), t("From"), t("Until"), ""}}
	origins := map[string]string{"purchase": t("purchase"), "trial": t("trial"), "grant": t("granted"), cloud.LabSeat: t("lab seat")}
	for _, reminder := range standing.Reminders {
		state := t("ends in %d days", reminder.DaysLeft)
		if reminder.Expired() {
			state = t("has expired")
		}
		laid.rows = append(laid.rows, row{
			cells: []string{"! " + reminder.Domain, reminder.Plan, t("reminder"), reminder.ExpiresAt.Day(), state},
			open:  func() { p.showPlans(reminder.Domain) },
			remove: func() {
				p.change(func(_ context.Context, account cloud.Account) error { return account.Dismiss(reminder) }, nil)
			},
		})
	}
	for _, m := range standing.Memberships {
		r := row{cells: []string{m.Domain, m.Plan, origins[m.Origin()], m.ExpiresAt.Day(), ""}, open: func() { p.show(labs) }}
		if m.Renews() {
			r.cells[4] = t("renews")
		} else if !m.CancelledAt.IsZero() {
			r.cells[4] = t("canceled")
		}
		if m.Origin() != cloud.LabSeat {
			r.open, r.change = func() { p.showPlans(m.Domain) }, func() { p.askRenewal(m) }
		}
		laid.rows = append(laid.rows, r)
	}
	if len(laid.rows) == 0 {
		laid.note = t("The store lists no membership for this account.")
	}
	return laid
}

func (p *Pane) askRenewal(m cloud.Membership) {
	restore, verb := !m.CancelledAt.IsZero(), p.env.T("Cancel the subscription")
	if restore {
		verb = p.env.T("Restore the subscription")
	}
	p.ask(verb, p.env.T("%s in %s runs until %s.", m.Plan, m.Domain, m.ExpiresAt.Day()), func(ctx context.Context, account cloud.Account) error {
		return account.SetRenewal(ctx, m.Domain, restore)
	})
}

// ask makes a change once the user agrees. Enter alone does not agree.
func (p *Pane) ask(verb, facts string, do func(context.Context, cloud.Account) error) {
	account := p.account
	dialog.Confirm(p.env, verb, facts, verb, func() {
		p.change(func(ctx context.Context, _ cloud.Account) error { return do(ctx, account) }, nil)
	})
}

func (p *Pane) layLabs(all []cloud.Lab) page {
	t := p.env.T
	laid := page{columns: []string{t("Lab"), t("Seats"), t("Status"), "ID"}, note: t("Only a lab's owner changes its seats. To start a lab, buy the plan Lab.")}
	for _, lab := range all {
		r := row{cells: []string{lab.Name, strconv.Itoa(lab.Seats), t(lab.Status), string(lab.ID)}}
		if p.account.Owns(lab) {
			r.open = func() { p.changeSeats(lab) }
		}
		laid.rows = append(laid.rows, r)
	}
	return laid
}

func allOrders(account cloud.Account, _ context.Context) (all []cloud.Order, err error) {
	for next := cloud.ID(""); ; {
		page, err := account.Orders(next)
		if all, next = append(all, page.Orders...), page.Next; next == "" {
			return all, err
		}
	}
}

func (p *Pane) layOrders(all []cloud.Order) page {
	t := p.env.T
	laid := page{
		columns: []string{t("Order"), t("Placed"), t("Amount"), t("Pay with"), t("Status")},
		note:    t("Only orders placed from this device are here, each with its status as last checked."),
	}
	for _, order := range all {
		laid.rows = append(laid.rows, row{
			cells: []string{string(order.OrderNo), pane.When(order.CreatedAt), order.Amount.Cents().String(), t(order.Provider), t(order.Status)},
			open:  func() { p.reopen(order.OrderNo) },
		})
	}
	return laid
}

func (p *Pane) layInvoices(invoicing cloud.Invoicing) page {
	t := p.env.T
	laid := page{
		columns: []string{"ID", t("Date"), t("Amount"), t("Status"), ""},
		note:    t("Paid %s, of which %s has no invoice. The least invoice is %s.", invoicing.Paid, invoicing.Remaining, invoicing.Least),
	}
	for _, order := range invoicing.Orders {
		if !order.Invoiced {
			laid.rows = append(laid.rows, row{
				cells: []string{string(order.OrderNo), order.PaidAt.Day(), order.Amount.String(), t("no invoice yet"), order.Plan},
				open:  func() { p.requestInvoice(order.OrderNo, invoicing.Open()) },
			})
		}
	}
	for _, invoice := range invoicing.Invoices {
		r := row{cells: []string{string(invoice.ID), invoice.CreatedAt.Day(), invoice.Amount.String(), t(invoice.Status), invoice.Buyer + " " + invoice.Number}}
		if invoice.Status != "voided" {
			r.remove = func() {
				p.ask(t("Withdraw this invoice"), fmt.Sprint(invoice.Buyer, ", ", invoice.Amount), func(ctx context.Context, account cloud.Account) error {
					return account.WithdrawInvoice(ctx, invoice.ID)
				})
			}
		}
		laid.rows = append(laid.rows, r)
	}
	return laid
}
