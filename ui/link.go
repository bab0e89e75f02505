package ui

import (
	"context"
	"sync"
	"sync/atomic"

	"omicos/internal/rpc"
)

// link is a client that connects when first needed, and again once told that its host has gone. It never repeats a call.
type link struct {
	connect func() (*rpc.Client, error)
	dialing sync.Mutex
	current atomic.Pointer[rpc.Client]
}

func (l *link) client() (*rpc.Client, error) {
	l.dialing.Lock()
	defer l.dialing.Unlock()
	if client := l.current.Load(); client != nil {
		return client, nil
	}
	client, err := l.connect()
	if err == nil {
		l.current.Store(client)
	}
	return client, err
}

// Call implements op.Client.
func (l *link) Call(ctx context.Context, name string, in, out any) error {
	client, err := l.client()
	if err != nil {
		return err
	}
	return client.Call(ctx, name, in, out)
}

// warning says what will end the host early, if anything.
func (l *link) warning() string {
	if client := l.current.Load(); client != nil {
		return client.Welcome.Warning
	}
	return ""
}

// node is where the host runs, if that is not here.
func (l *link) node() string {
	if client := l.current.Load(); client != nil {
		return client.Node
	}
	return ""
}

// drop ends the connection. The next call makes another.
func (l *link) drop() {
	if client := l.current.Swap(nil); client != nil {
		client.Close()
	}
}
