package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"omicos/internal/op"
)

// Login is what the user needs to approve this machine in a browser.
type Login struct {
	Address   string    `json:"address"`
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expiresAt"`
}

type pendingLogin struct {
	Login
	Server     string    `json:"server"`
	DeviceCode string    `json:"deviceCode"`
	Seconds    int       `json:"seconds"`
	PolledAt   time.Time `json:"polledAt"`
}

var errLoginExpired = errors.New("the code has expired; log in again")

// BeginLogin gets a code, or returns the one that is still waiting.
func (a Account) BeginLogin(ctx context.Context) (Login, error) {
	s, err := a.state()
	if err = cmp.Or(err, a.client.checkAttended()); err != nil {
		return Login{}, err
	}
	if s.Login != nil && s.Login.Server == a.Server && a.client.now().Before(s.Login.ExpiresAt) {
		return s.Login.Login, nil
	}
	reply, err := ask[struct {
		DeviceCode string `json:"device_code"`
		UserCode   string `json:"user_code"`
		Address    string `json:"verification_uri"`
		ExpiresIn  int    `json:"expires_in"`
		Interval   int    `json:"interval"`
	}](ctx, a, request{path: "/api/auth/cli-device-code", body: op.None{}, public: true})
	if err != nil {
		return Login{}, err
	}
	address, err := url.Parse(reply.Address)
	if err != nil || reply.DeviceCode == "" || reply.UserCode == "" || address.User != nil || address.Host == "" ||
		address.Scheme != "https" && address.Scheme+"://"+address.Host != a.Server {
		return Login{}, fmt.Errorf("the store gave no code, or a login page that is not safe to open: %.200q", reply.Address)
	}
	now, lasts := a.client.now(), min(cmp.Or(max(reply.ExpiresIn, 0), 300), 3600)
	pending := pendingLogin{
		Login:  Login{reply.Address, reply.UserCode, now.Add(time.Duration(lasts) * time.Second)},
		Server: a.Server, DeviceCode: reply.DeviceCode, Seconds: max(2, min(reply.Interval, lasts)), PolledAt: now,
	}
	return pending.Login, a.update(func(s *state) error {
		s.Login = &pending
		return nil
	})
}

// AwaitLogin waits until the user has approved the code, or it has expired.
func (a Account) AwaitLogin(ctx context.Context) error {
	for {
		done, err := a.pollLogin(ctx)
		if done || err != nil && !Passing(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second / 2):
		}
	}
}

// pollLogin asks the store only when that is due, however many terminals wait.
func (a Account) pollLogin(ctx context.Context) (done bool, err error) {
	errEarly, device := errors.New("not yet"), ""
	err = a.update(func(s *state) error {
		switch now := a.client.now(); {
		case s.Login == nil || s.Login.Server != a.Server || now.After(s.Login.ExpiresAt):
			return errLoginExpired
		case now.Sub(s.Login.PolledAt) < time.Duration(s.Login.Seconds)*time.Second:
			return errEarly
		default:
			s.Login.PolledAt, device = now, s.Login.DeviceCode
			return nil
		}
	})
	if errors.Is(err, errEarly) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	reply, err := ask[struct {
		Status string `json:"status"`
		Token  string `json:"user_token"`
		User   User   `json:"user"`
	}](ctx, a, request{path: "/api/auth/cli-poll", body: map[string]string{"device_code": device}, public: true})
	if err != nil || reply.Status == "pending" {
		return false, err
	}
	approved := reply.Status == "approved" && reply.Token != "" && reply.User.ID != ""
	err = a.update(func(s *state) error {
		if s.Login = nil; approved {
			*s = state{Server: a.Server, Token: reply.Token, User: &reply.User, Generation: s.Generation + 1}
		}
		return nil
	})
	if err == nil && !approved {
		err = errLoginExpired
	}
	return true, err
}
