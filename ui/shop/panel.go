package shop

import (
	"context"
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/cloud"
	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// panel shows a link to scan while the store is polled. Closing it stops only the polling.
type panel struct {
	env               *pane.Env
	title, text, link string
	code              []string
	ctx               context.Context
	stop              func()
}

func (p *Pane) openPanel(title, text, link string) *panel {
	shown := &panel{env: p.env, title: title, text: text, link: link}
	shown.code, _ = cloud.QR(link) // one too long for a code is shown as text
	shown.ctx, shown.stop = context.WithCancel(p.env.Context)
	p.env.Open(shown)
	return shown
}

func (p *panel) close() {
	p.stop()
	p.env.Close(p)
}

func (p *panel) scope() keys.Scope {
	dismiss := dialog.Dismiss(p.env, p, "close")
	dismiss.Run = p.close
	return keys.Scope{Name: "qr-code", Title: "A QR code", Actions: []keys.Action{dismiss}}
}

func (p *panel) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{p.scope()}} }

// Draw puts the text beside the code, so that 24 rows hold both.
func (p *panel) Draw(width, height int) draw.Block {
	const textWidth = 34
	code, text, codeWidth := p.code, p.text, 0
	if len(code) > 0 {
		codeWidth = ansi.StringWidth(code[0]) + 1
	}
	if len(code) == 0 || len(code) > height-2 || codeWidth+textWidth+2 > width {
		code, codeWidth, text = nil, 0, text+"\n\n"+p.env.T("The QR code needs a larger terminal. Its link is %s", p.link)
	}
	width = min(width, max(codeWidth+textWidth+2, 64))
	words := draw.Paragraph("", human.Text(text), width-2-codeWidth)
	var content draw.Block
	for i := range min(max(len(code), len(words)), height-2) {
		line := draw.Spaces(codeWidth)
		if i < len(code) {
			line = " " + cloud.QRPen.Styled(code[i])
		}
		if i < len(words) {
			line += words[i]
		}
		content.Add(line)
	}
	return dialog.Frame(p.env, draw.Box{Title: p.title, Width: width}, content)
}

func (p *Pane) login() {
	account := p.account
	pane.Go(p.env, func() (cloud.Login, error) { return account.BeginLogin(p.env.Context) }, func(login cloud.Login, err error) {
		if p.noticeStale(err); err != nil {
			p.env.Fail(err)
			return
		}
		shown := p.openPanel(p.env.T("Log in to the store"), p.env.T("Scan this, or open\n%s\non any device, and enter the code\n\n%s", login.Address, login.Code), login.Address)
		p.change(func(context.Context, cloud.Account) error { return account.AwaitLogin(shown.ctx) }, func(err error) {
			if shown.close(); err != nil && !errors.Is(err, context.Canceled) {
				p.env.Fail(err)
			}
		})
	})
}

func (p *Pane) reopen(number cloud.ID) {
	account := p.account
	pane.Go(p.env, func() (cloud.Order, error) { return account.Reopen(p.env.Context, number) }, func(order cloud.Order, err error) {
		if p.asked = 0; err != nil {
			p.env.Fail(err)
			return
		}
		p.pay(account, order, "")
	})
}

func (p *Pane) pay(account cloud.Account, order cloud.Order, warning string) {
	if order.PayURL == "" {
		p.settled(order)
		return
	}
	text := strings.TrimSpace(p.env.T("Scan this with %s to pay %s.\n\nClosing this does not cancel the order: Orders reopens it.", p.env.T(order.Provider), order.Amount.Cents()) + "\n\n" + warning)
	shown := p.openPanel(p.env.T("Order")+" "+string(order.OrderNo), text, order.PayURL)
	var poll func()
	poll = func() {
		pane.Go(p.env, func() (cloud.Order, error) { return account.Check(shown.ctx, order) }, func(checked cloud.Order, err error) {
			switch shown.text = text; {
			case shown.ctx.Err() != nil:
			case errors.Is(err, cloud.ErrStale):
				shown.close()
				p.noticeStale(err)
				p.env.Fail(err)
			case err == nil && checked.PayURL == "":
				shown.close()
				p.settled(checked)
			default:
				if p.env.After(cloud.PaymentPoll, poll); err != nil {
					shown.text += "\n\n" + p.env.Explain(err)
				}
			}
		})
	}
	p.env.After(cloud.PaymentPoll, poll)
}

func (p *Pane) settled(order cloud.Order) {
	if order.Status == cloud.Paid {
		p.show(memberships)
		p.env.Say("The order %s is paid.", order.OrderNo)
		return
	}
	p.show(orders)
	p.env.Warn("The order %s cannot be paid from here: the store says that it is %s, or has changed its terms.", order.OrderNo, p.env.T(order.Status))
}
