package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"omicos/internal/op"
)

// User is who is logged in.
type User struct {
	ID          ID     `json:"id"`
	Email       string `json:"email,omitempty"`
	Phone       string `json:"phone,omitempty"`
	DisplayName string `json:"display_name,omitempty"`
}

// Name is the best that the store knows them by.
func (u User) Name() string { return cmp.Or(u.DisplayName, u.Email, u.Phone, string(u.ID)) }

// Account is the login as it was at one moment. Once that has changed, all it does fails with ErrStale.
type Account struct {
	Server string `json:"server"`
	// User is nil when nobody is logged in.
	User *User `json:"user"`

	client     *Client
	generation int
}

// The failures that a view acts on.
var (
	ErrStale          = errors.New("the store's login has changed meanwhile; check which account this is, and start again")
	ErrUnknownOutcome = errors.New("the outcome is unknown, and nothing was sent again; check your account on the official site before you try again")
)

// Account reads who is logged in. It uses no network.
func (c *Client) Account() (Account, error) {
	s, err := load[state](c, stateFile)
	account := Account{Server: c.base, client: c, generation: s.Generation}
	if s.Server == c.base && s.Token != "" {
		account.User = s.User
	}
	return account, err
}

func (a Account) state() (state, error) {
	s, err := load[state](a.client, stateFile)
	if err == nil && s.Generation != a.generation {
		err = ErrStale
	}
	return s, err
}

func (a Account) update(change func(*state) error) error {
	return update(a.client, stateFile, func(s *state) error {
		if s.Generation != a.generation {
			return ErrStale
		}
		return change(s)
	})
}

func (a Account) loggedIn() error {
	if a.User == nil {
		return op.Errorf(op.Denied, "you are not logged in to %s; run omicos cloud login", a.Server)
	}
	return nil
}

func (c *Client) checkAttended() error {
	if !c.attended {
		return op.Errorf(op.Denied, "only a person at a terminal can log in, buy or change billing; with ssh add -t")
	}
	return nil
}

// ask makes a request under this login. A reply that comes after the login has changed is returned with ErrStale.
func ask[Reply any](ctx context.Context, a Account, r request) (reply Reply, err error) {
	s, err := a.state()
	if err == nil && !r.public {
		err = a.loggedIn()
	}
	if err == nil && r.body != nil {
		err = a.client.checkAttended()
	}
	if err != nil {
		return reply, err
	}
	var into any = &reply
	if _, unread := into.(*op.None); unread {
		into = nil
	}
	err = a.client.send(ctx, s.Token, r, into)
	if r.body != nil && !r.public && errors.Is(err, errUnanswered) {
		return reply, fmt.Errorf("%w; %w", err, ErrUnknownOutcome)
	}
	_, changed := a.state()
	return reply, cmp.Or(changed, err)
}

// Logout forgets the token, a login in progress and any quote. It tells the store nothing.
func (c *Client) Logout() error {
	return update(c, stateFile, func(s *state) error {
		*s = state{Generation: s.Generation + 1}
		return nil
	})
}
