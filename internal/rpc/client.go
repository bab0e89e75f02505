package rpc

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

const welcomeTimeout = 30 * time.Second

// Client is one connection to a host, safe for concurrent use.
type Client struct {
	Welcome Welcome
	// Node is where the host is, if that is not here.
	Node string

	stream  *stream
	lastID  atomic.Uint64
	waiting sync.Map
	gone    chan struct{}
}

// Dial connects to the host at socket.
func Dial(socket string, caller op.Caller) (*Client, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	return Open(conn, caller)
}

// Open greets the host at the other end of conn, which it closes if that fails.
func Open(conn io.ReadWriteCloser, caller op.Caller) (_ *Client, err error) {
	c := &Client{stream: newStream(conn), gone: make(chan struct{})}
	defer time.AfterFunc(welcomeTimeout, c.Close).Stop()
	if err = c.stream.write(hello{new(Version), caller}); err == nil {
		err = c.stream.read(&c.Welcome)
	}
	if err == nil && c.Welcome.Error != nil {
		err = c.Welcome.Error
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	go c.receive()
	return c, nil
}

func (c *Client) receive() {
	defer close(c.gone)
	for {
		var reply response[jsontext.Value]
		if c.stream.read(&reply) != nil {
			return
		}
		if waiter, ok := c.waiting.LoadAndDelete(reply.ID); ok {
			waiter.(chan response[jsontext.Value]) <- reply
		}
	}
}

// Call performs one operation. When ctx ends it stops waiting; the work goes on.
func (c *Client) Call(ctx context.Context, name string, in, out any) error {
	input, err := jsonx.Marshal(in)
	if err != nil {
		return err
	}
	id, replies := c.lastID.Add(1), make(chan response[jsontext.Value], 1)
	c.waiting.Store(id, replies)
	defer c.waiting.Delete(id)
	// A failed write shows as the connection ending.
	_ = c.stream.write(request{ID: id, Name: name, Input: input})
	var reply response[jsontext.Value]
	select {
	case reply = <-replies:
	case <-ctx.Done():
		_ = c.stream.write(request{ID: id, Abandon: true})
		return ctx.Err()
	case <-c.gone:
		if len(replies) == 0 {
			return op.Errorf(op.Gone, "the project's host went away; omicos history shows what became of any work")
		}
		reply = <-replies
	}
	if reply.Error != nil {
		return reply.Error
	}
	return jsonx.Unmarshal(reply.Output, out)
}

// Gone closes when the connection has ended.
func (c *Client) Gone() <-chan struct{} { return c.gone }

// Close disconnects. It cancels no work.
func (c *Client) Close() { _ = c.stream.conn.Close() }
