// Package shop is the Store pane. It contacts the store only while it is on screen.
package shop

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/cloud"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// Pane implements pane.Pane.
type Pane struct {
	env     *pane.Env
	open    func() (*cloud.Client, error)
	client  *cloud.Client
	account cloud.Account
	domain  string

	section section
	// asked counts the loads, so that only the latest is shown. Zero means that one is due.
	asked, loads int
	loading      bool
	page         page
	problem      string
	list         draw.List
}

// page is one section's content.
type page struct {
	columns []string
	rows    []row
	note    string
}

// row is one line of a page, with what each action does to it.
type row struct {
	cells                []string
	open, change, remove func()
}

// New returns the pane.
func New(env *pane.Env, open func() (*cloud.Client, error)) *Pane {
	p := &Pane{env: env, open: open}
	p.list.Pick = func() {
		if open := p.selected().open; open != nil {
			open()
		}
	}
	return p
}

// Scopes lists the keys of the pane and of its dialogs.
func Scopes() []keys.Scope { return []keys.Scope{new(Pane).scope(), new(panel).scope()} }

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{p.scope()}} }

func (p *Pane) selected() row {
	if len(p.page.rows) == 0 {
		return row{}
	}
	return p.page.rows[p.list.Index]
}

func (p *Pane) show(which section) { p.section, p.page, p.list.Index, p.asked = which, page{}, 0, 0 }

func (p *Pane) scope() keys.Scope {
	turn := func(by section) func() { return func() { p.show((p.section + by + sectionCount) % sectionCount) } }
	onRow := func(id, label, hint, key string, in section, action func(row) func()) keys.Action {
		return keys.Do(id, label, func() { action(p.selected())() }, key).Hinted(hint).Unless(func() string {
			return p.env.Because(p.section != in || action(p.selected()) == nil, "Not on this row.")
		})
	}
	open, change, remove := func(r row) func() { return r.open }, func(r row) func() { return r.change }, func(r row) func() { return r.remove }
	return keys.Scope{Name: "store", Title: "Store", Within: "app", Actions: slices.Concat([]keys.Action{
		keys.Do("login", "Log in to the store", p.login, "L").Hinted("log in").Unless(func() string {
			return p.env.Because(p.account.User != nil || p.client == nil, "You are logged in already, or the store's address is wrong.")
		}),
		onRow("buy", "Buy this plan", "buy", "enter", plans, open),
		onRow("renew", "Renew this membership, or see its lab", "renew", "enter", memberships, open),
		onRow("seats", "Change this lab's seats", "seats", "enter", labs, open),
		onRow("reopen", "Reopen this order", "open", "enter", orders, open),
		onRow("invoice", "Ask for an invoice", "invoice", "enter", invoices, open),
		onRow("renewal", "Cancel or restore this subscription", "cancel/restore", "c", memberships, change),
		onRow("dismiss", "Dismiss this reminder", "dismiss", "x", memberships, remove).As(keys.Withdraw).Hinted("dismiss"),
		onRow("withdraw", "Withdraw this invoice", "withdraw", "x", invoices, remove).As(keys.Withdraw),
		keys.Do("next", "Next section", turn(1), "tab", "right", "l").Hinted("section"),
		keys.Do("previous", "Previous section", turn(-1), "shift+tab", "left", "h"),
		keys.Do("domain", "Show another domain's plans", p.askDomain, "D"),
		keys.Refresh.Do("Ask the store again", func() { p.asked = 0 }),
		keys.Do("logout", "Log out of the store", p.logout, "O").Hinted("log out").Unless(func() string {
			return p.env.Because(p.account.User == nil, "You are not logged in.")
		}),
	}, pane.ListActions(&p.list))}
}

func (p *Pane) askDomain() {
	dialog.Prompt(p.env, p.env.T("Domain"), p.env.T("Leave it empty for the store's default."), p.domain, p.showPlans)
}

func (p *Pane) showPlans(domain string) {
	p.domain = domain
	p.show(plans)
}

func (p *Pane) logout() {
	client := p.client
	p.change(func(context.Context, cloud.Account) error { return client.Logout() }, nil)
}

// change does something as the account that is on screen, and then shows the store afresh.
func (p *Pane) change(do func(context.Context, cloud.Account) error, then func(error)) {
	account := p.account
	pane.Go(p.env, func() (bool, error) { return true, do(p.env.Context, account) }, func(_ bool, err error) {
		if p.asked = 0; then != nil {
			then(err)
		} else if err != nil {
			p.env.Fail(err)
		}
	})
}

// noticeStale shows the store afresh if an error says that the login has changed.
func (p *Pane) noticeStale(err error) {
	if errors.Is(err, cloud.ErrStale) {
		p.show(p.section)
	}
}

func (p *Pane) load() {
	type loaded struct {
		client  *cloud.Client
		account cloud.Account
		lay     func() page
	}
	p.loads++
	p.asked, p.loading, p.problem = p.loads, true, ""
	asked, fetch := p.asked, p.fetcher()
	pane.Go(p.env, func() (got loaded, err error) {
		if got.client, err = p.open(); err == nil {
			got.account, err = got.client.Account()
		}
		if err == nil {
			got.lay, err = fetch(p.env.Context, got.account)
		}
		return got, err
	}, func(got loaded, err error) {
		if asked != p.asked {
			return
		}
		if p.client, p.account, p.loading, p.page = got.client, got.account, false, (page{}); err != nil {
			p.problem = err.Error()
		} else {
			p.page = got.lay()
		}
		p.list.SetCount(len(p.page.rows))
	})
}

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block {
	if p.asked == 0 {
		p.load()
	}
	inner, aside := width-2, p.env.Theme.Pen(theme.Aside)
	titles := []string{"Price plans", "Memberships", "Labs", "Orders", "Invoices"}
	screen := p.env.Sections(titles, int(p.section), width, func(i int) { p.show(section(i)) })
	height--
	box := draw.Box{Title: p.env.Paint(theme.Heading, p.env.T(titles[p.section])), Width: width, Height: height, Active: true, Status: aside.Paint(p.env.T("not logged in"))}
	if p.account.User != nil {
		box.Status = render.Plain(p.account.User.Name(), width/2)
	}
	if p.loading {
		box.Position = aside.Paint(p.env.T("working…"))
	}
	content := draw.Block{Rows: p.env.Banner(p.problem, inner)}
	notes := draw.Paragraph(aside, p.page.note, inner)
	if len(p.page.rows) > 0 {
		content.Below(p.drawRows(inner, max(1, height-len(content.Rows)-len(notes)-4)))
		content.Add("")
	}
	content.Add(notes...)
	screen.Below(box.Around(p.env.Theme, content))
	return screen
}

func (p *Pane) drawRows(width, height int) (block draw.Block) {
	widths := make([]int, len(p.page.columns))
	for _, r := range append([]row{{cells: p.page.columns}}, p.page.rows...) {
		for i, cell := range r.cells {
			widths[i] = max(widths[i], min(ansi.StringWidth(cell), width/2))
		}
	}
	lay := func(cells []string) string {
		var laid []string
		for i, cell := range cells {
			laid = append(laid, draw.Pad(render.Plain(cell, widths[i]), widths[i]))
		}
		return strings.Join(laid, "  ")
	}
	block.Add(" " + p.env.Paint(theme.Strong, lay(p.page.columns)))
	block.Below(p.list.Draw(p.env.Theme, width, min(height, len(p.page.rows)), true, func(i, _ int) string { return lay(p.page.rows[i].cells) }))
	return block
}
