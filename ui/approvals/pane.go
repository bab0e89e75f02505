// Package approvals is the Approvals pane: what waits for the owner, the grants in force, and the log of decisions.
package approvals

import (
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"omicos/approval"
	"omicos/store"
	"omicos/ui/approvals/sheet"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Pane implements pane.Pane and pane.Badged.
type Pane struct {
	env      *pane.Env
	overview approval.Overview

	log store.Page[approval.Request]
	// logVersion is the version of the overview at which the log was read.
	logVersion uint64
	readingLog bool

	items []item
	list  draw.List
	// cards are those of the waiting requests, and of the selected one.
	cards map[string]*Card
	// inFront is the card that was handed out last, here or in another pane.
	inFront *Card
}

// item is a row of the list: a request or a grant.
type item struct {
	request approval.Request
	grant   *approval.Grant
}

func (it item) id() string {
	if it.grant != nil {
		return it.grant.ID
	}
	return it.request.ID
}

// New returns the pane. It follows the queue from the start, for its badge.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env, cards: map[string]*Card{}}
	pane.Watch(env, approval.OpWatch, func() approval.WatchInput { return approval.WatchInput{Seen: p.overview.Version} },
		func(overview approval.Overview, _ error) { // without a host nothing waits, and the frame says why
			p.overview = overview
			p.arrange()
		})
	return p
}

// Badge implements pane.Badged.
func (p *Pane) Badge() int { return len(p.overview.Waiting) }

// Inline returns the oldest waiting request of one agent, with the keys that answer it, for
// another pane to show in place. It is nil when none waits. Ask for it at every Draw and Focus.
func (p *Pane) Inline(session string) *Card {
	for _, request := range p.overview.Waiting {
		if request.From.Session == session {
			return p.card(request)
		}
	}
	return nil
}

// card returns a request's card. One that takes another's place must settle anew.
func (p *Pane) card(request approval.Request) *Card {
	c := p.cards[request.ID]
	if c == nil {
		c = &Card{env: p.env}
		p.cards[request.ID] = c
	}
	c.title = sheet.OneLine(p.env.Phrase(request.Title))
	if c.request = request; c != p.inFront {
		p.inFront, c.settled = c, time.Time{}
	}
	return c
}

func (p *Pane) selected() (it item) {
	if len(p.items) > 0 {
		it = p.items[p.list.Index]
	}
	return it
}

// arrange lists the items again. The selection stays on a request that waits, or on an old one that is being read; else it goes to the top.
func (p *Pane) arrange() {
	before, waitedBefore := p.selected(), len(p.items) > 0 && p.items[0].request.State == approval.Waiting
	known := map[string]bool{}
	for _, it := range p.items {
		known[it.id()] = true
	}
	waits, inForce := map[string]bool{}, map[string]bool{}
	p.items = nil
	for _, request := range p.overview.Waiting {
		p.items, waits[request.ID] = append(p.items, item{request: request}), true
		if !known[request.ID] {
			p.announce(request)
		}
	}
	for _, grant := range p.overview.Grants {
		p.items, inForce[grant.ID] = append(p.items, item{grant: &grant}), true
	}
	for _, request := range p.log.Items {
		if !waits[request.ID] && !inForce[request.ID] {
			p.items = append(p.items, item{request: request})
		}
	}
	moveOn := len(waits) > 0 && (!waitedBefore || before.request.State == approval.Waiting)
	if waits[before.id()] || p.list.Index > 0 && !moveOn {
		p.list.Index = slices.IndexFunc(p.items, func(it item) bool { return it.id() == before.id() })
	} else {
		p.list.Index = 0
	}
	p.list.SetCount(len(p.items))
	maps.DeleteFunc(p.cards, func(id string, _ *Card) bool { return !waits[id] && id != p.selected().id() })
}

// announce calls the owner to a request that no pane has shown.
func (p *Pane) announce(request approval.Request) {
	p.env.After(time.Second, func() {
		oldest := len(p.overview.Waiting) > 0 && p.overview.Waiting[0].ID == request.ID
		if oldest && p.cards[request.ID] == nil {
			who := sheet.Who(request.From)
			if request.Tool == "" { // its title says what it is about
				who = p.env.T("A question")
			}
			p.env.Say("%s waits for you in pane %d, Approvals: %s", sheet.OneLine(who),
				slices.Index(p.env.Panes, pane.Pane(p))+1, sheet.OneLine(p.env.Phrase(request.Title)))
			p.env.Do(tea.Raw("\a"))
		}
	})
}

// readLog keeps the log current while the pane is on screen, and reads on when the selection reaches its end.
func (p *Pane) readLog() {
	version, before := p.overview.Version, ""
	switch atEnd := p.list.Index == len(p.items)-1; {
	case p.readingLog || version == 0:
		return
	case version != p.logVersion:
	case atEnd && p.log.Next != "":
		before = p.log.Next
	default:
		return
	}
	p.readingLog = true
	pane.Call(p.env, approval.OpLog, approval.LogInput{Before: before}, func(page store.Page[approval.Request], err error) {
		if p.readingLog, p.logVersion = false, version; err != nil {
			p.log.Next = ""
			p.env.Fail(err)
			return
		}
		if before != "" {
			page.Items = append(p.log.Items, page.Items...)
		}
		p.log = page
		p.arrange()
	})
}

func (p *Pane) scope() keys.Scope {
	revoke := func() {
		pane.Ask(p.env, approval.OpRevoke, approval.ID{ID: p.selected().id()}, func(approval.Grant) { p.env.Say("The grant is withdrawn.") })
	}
	return keys.Scope{Name: "approvals", Title: "Approvals", Actions: []keys.Action{
		keys.Do("down", "Next item", func() { p.list.Move(1) }, "down", "j").Hinted("next").
			Unless(func() string { return p.env.Because(len(p.items) < 2, "There is no other item.") }),
		keys.Do("up", "Previous item", func() { p.list.Move(-1) }, "up", "k"),
		keys.Withdraw.Do("Withdraw the grant", revoke).
			Unless(func() string { return p.env.Because(p.selected().grant == nil, "Select a grant first.") }),
	}}
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope { return []keys.Scope{new(Pane).scope(), new(Card).scope()} }

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus {
	scopes := []keys.Scope{p.scope()}
	if request := p.selected().request; request.ID != "" {
		if scopes = append(scopes, p.card(request).scope()); request.State == approval.Waiting {
			scopes[0].Actions[0].Hint = "" // a narrow footer is for the answers
		}
	}
	return pane.Focus{Scopes: scopes}
}

// Commands serves pane.CommandsOf. It has no answers, as the palette would cover what they approve.
func (p *Pane) Commands() []keys.Scope { return []keys.Scope{p.scope()} }
