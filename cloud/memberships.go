package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"omicos/internal/op"
)

// Membership is the account's plan in one service domain.
type Membership struct {
	Domain      string `json:"domain"`
	Plan        string `json:"plan_code"`
	ExpiresAt   Moment `json:"expires_at"`
	StartedAt   Moment `json:"started_at,omitzero"`
	CancelledAt Moment `json:"cancelled_at,omitzero"`
	AutoRenew   Flag   `json:"auto_renew"`
	Months      int    `json:"period_months,omitzero"`
	Kind        string `json:"kind,omitempty"`
}

// Origin is purchase, trial, grant or lab seat.
func (m Membership) Origin() string {
	for _, origin := range [][2]string{{"trial", "trial"}, {"grant", "grant"}, {"gift", "grant"}, {"seat", LabSeat}, {"lab", LabSeat}} {
		if strings.Contains(m.Kind, origin[0]) {
			return origin[1]
		}
	}
	return "purchase"
}

// LabSeat is the origin of a membership that a lab's owner manages.
const LabSeat = "lab seat"

// Reminder is the store's word that a membership has expired, or soon will.
type Reminder struct {
	Membership
	State    string `json:"state"`
	DaysLeft int    `json:"days_left"`
}

func (r Reminder) key() string { return fmt.Sprint(r.Domain, " ", r.State, " ", r.ExpiresAt.Unix()) }

// Standing is all of an account's memberships, and the reminders that it has not dismissed.
type Standing struct {
	Memberships []Membership `json:"subscriptions"`
	Reminders   []Reminder   `json:"reminders"`
}

// Standing asks the store. After an error nothing is known: it does not mean that there is no membership.
func (a Account) Standing(ctx context.Context) (Standing, error) {
	standing, err := ask[Standing](ctx, a, request{path: "/api/billing/subscriptions"})
	if err == nil {
		var reminded Standing
		reminded, err = ask[Standing](ctx, a, request{path: "/api/billing/expiry-reminders"})
		standing.Reminders = reminded.Reminders
	}
	if err == nil {
		err = standing.check()
	}
	s, changed := a.state()
	if err = cmp.Or(err, changed); err != nil {
		return Standing{}, fmt.Errorf("your memberships are unknown: %w", err)
	}
	standing.Reminders = slices.DeleteFunc(standing.Reminders, func(r Reminder) bool { return slices.Contains(s.Dismissed, r.key()) })
	return standing, nil
}

func (s Standing) check() error {
	const mostRows, mostMonths = 500, 1200
	if s.Memberships == nil || s.Reminders == nil || max(len(s.Memberships), len(s.Reminders)) > mostRows {
		return errors.New("the store's list is missing, or too long")
	}
	var reminded []Membership
	for _, reminder := range s.Reminders {
		if reminded = append(reminded, reminder.Membership); !reminder.Expired() && reminder.State != "expiring_soon" {
			return fmt.Errorf("the store sent a reminder of the unknown kind %.40q", reminder.State)
		}
	}
	for _, rows := range [][]Membership{s.Memberships, reminded} {
		seen := map[string]bool{}
		for _, m := range rows {
			if seen[m.Domain] || m.ExpiresAt.IsZero() || m.Months < 0 || m.Months > mostMonths {
				return fmt.Errorf("the store lists the domain %.80q twice, or with a wrong date or period", m.Domain)
			}
			if err := cmp.Or(checkName("a domain", m.Domain, longestCode), checkName("a plan's code", m.Plan, longestCode)); err != nil {
				return err
			}
			seen[m.Domain] = true
		}
	}
	return nil
}

// Dismiss hides reminders until the store has something new to say.
func (a Account) Dismiss(reminders ...Reminder) error {
	return a.update(func(s *state) error {
		for _, reminder := range reminders {
			s.Dismissed = append(s.Dismissed, reminder.key())
		}
		return nil
	})
}

// SetRenewal cancels or restores the subscription in one domain.
func (a Account) SetRenewal(ctx context.Context, domain string, renew bool) error {
	if err := checkName("a domain", domain, longestCode); err != nil {
		return err
	}
	// A store that ignores the domain would cancel another subscription.
	current, err := ask[struct {
		Domain string `json:"domain"`
	}](ctx, a, request{path: "/api/billing/subscription?domain=" + domain})
	if err == nil && current.Domain != domain {
		err = fmt.Errorf("the store did not answer for the domain %s, so nothing was changed", domain)
	}
	if err == nil {
		action := map[bool]string{false: "cancel", true: "uncancel"}[renew]
		_, err = ask[op.None](ctx, a, request{path: "/api/billing/subscription/" + action + "?domain=" + domain, body: op.None{}})
	}
	return err
}

// Renews reports whether the membership goes on by itself.
func (m Membership) Renews() bool { return bool(m.AutoRenew) && m.CancelledAt.IsZero() }

// Expired reports whether the store says that it has ended.
func (r Reminder) Expired() bool { return r.State == "expired" }
