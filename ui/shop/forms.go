package shop

import (
	"context"
	"strconv"
	"strings"

	"omicos/cloud"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/pane"
)

func (p *Pane) periods(plan cloud.Plan) (options []form.Option) {
	for _, period := range cloud.Periods() {
		if price := plan.Price(period); price > 0 {
			options = append(options, form.Option{Value: period, Label: p.env.T(period) + " " + price.String()})
		}
	}
	return options
}

func (p *Pane) providerField() *form.Field {
	var options []form.Option
	for _, provider := range cloud.Providers() {
		options = append(options, form.Option{Value: provider, Label: p.env.T(provider)})
	}
	return form.Choice(p.env.T("Pay with"), "", options...)
}

func (p *Pane) buy(plan cloud.Plan) {
	if p.account.User == nil {
		p.env.Say("Press %s to log in.", p.env.Key(p.scope(), "login"))
		return
	}
	t, forLab := p.env.T, func() bool { return plan.Code == cloud.LabPlan }
	period, provider := form.Choice(t("Period"), "", p.periods(plan)...), p.providerField()
	seats := form.Text(t("Seats"), "").Required().When(forLab)
	name := form.Text(t("New lab"), "").When(forLab).Help(t("A name for the lab. To buy for one that you own, give its ID instead."))
	lab := form.Text(t("Or its ID"), "").When(forLab)
	account, domain := p.account, p.domain
	form.Open(p.env, plan.Title(), "quote", []*form.Field{period, seats, name, lab, provider}, func(f *form.Form) {
		if count, ok := f.Int(seats); ok {
			p.quote(f, account, cloud.Selection{
				Plan: plan.Code, Period: period.Value(), Provider: provider.Value(), Domain: domain, Seats: count, LabID: cloud.ID(lab.Value()), LabName: name.Value(),
			})
		}
	})
}

func (p *Pane) changeSeats(lab cloud.Lab) {
	account, seats, provider := p.account, form.Text(p.env.T("Seats"), strconv.Itoa(lab.Seats)).Required(), p.providerField()
	form.Open(p.env, lab.Name, "quote", []*form.Field{seats, provider}, func(f *form.Form) {
		if count, ok := f.Int(seats); ok {
			p.quote(f, account, cloud.Selection{LabID: lab.ID, Seats: count, Provider: provider.Value()})
		}
	})
}

func (p *Pane) quote(f *form.Form, account cloud.Account, selection cloud.Selection) {
	then := form.Then(f, func(quote cloud.Quote) {
		var terms strings.Builder
		for _, term := range quote.Terms() {
			switch term[0] {
			case "Plan":
				term[0] = "Price plan" // the Research pane's plans are another word in Chinese
			case "Period", "Pay with":
				term[1] = p.env.T(term[1])
			}
			terms.WriteString(draw.Pad(p.env.T(term[0]), 12) + term[1] + "\n")
		}
		dialog.Confirm(p.env, p.env.T("Quote for %s", account.User.Name()), terms.String()+"\n"+p.env.T("The store's order sets the final amount."),
			p.env.T("Place the order"), func() { p.confirm(account, quote) })
	})
	pane.Go(p.env, func() (cloud.Quote, error) { return account.Quote(p.env.Context, selection) }, func(quote cloud.Quote, err error) {
		p.noticeStale(err)
		then(quote, err)
	})
}

func (p *Pane) confirm(account cloud.Account, quote cloud.Quote) {
	p.env.Say("working…")
	pane.Go(p.env, func() (cloud.Outcome, error) { return account.Confirm(p.env.Context, quote.ID) }, func(outcome cloud.Outcome, err error) {
		switch p.asked, p.env.Notice = 0, (pane.Notice{}); {
		case err != nil:
			// A notice would go at the next key, and an unknown outcome must be read.
			dialog.Page(p.env, quote.Title, dialog.Lines(p.env.Explain(err)))
		case outcome.Order == nil:
			p.env.Say("The store asks for no payment. %s", outcome.Message)
		default:
			p.pay(account, *outcome.Order, p.env.Phrase(outcome.RecoveryWarning))
		}
	})
}

func (p *Pane) requestInvoice(first cloud.ID, open []string) {
	t := p.env.T
	covered := form.Text(t("Orders"), string(first)).Required().Several().Among(func() []string { return open })
	buyer := form.Text(t("Buyer"), "").Required()
	buyerType := form.Choice(t("Buyer is"), "", form.Option{Value: "personal", Label: t("a person")}, form.Option{Value: "company", Label: t("a company")})
	isCompany := func() bool { return buyerType.Value() == "company" }
	special := form.Toggle(t("Special invoice"), false).When(isCompany)
	fields := []*form.Field{covered, buyer, buyerType, special}
	const firstDetail = 4
	for _, detail := range new(cloud.InvoiceRequest).Details() {
		fields = append(fields, form.Text(t(detail.Name), ""))
	}
	account := p.account
	form.Open(p.env, t("Ask for an invoice"), "invoice", fields, func(f *form.Form) {
		wanted := cloud.InvoiceRequest{Orders: covered.Values(), Buyer: buyer.Value(), BuyerType: buyerType.Value(), Kind: "normal"}
		if special.On() && isCompany() {
			wanted.Kind = "special"
		}
		for i, detail := range wanted.Details() {
			*detail.Value = fields[firstDetail+i].Value()
		}
		then := form.Then[bool](f, nil)
		p.change(func(ctx context.Context, _ cloud.Account) error { return account.RequestInvoice(ctx, wanted) }, func(err error) { then(true, err) })
	})
}
