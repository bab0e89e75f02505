package jupyter

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	redialEvery = 5 * time.Millisecond
	// lastMessagesGrace bounds the wait for a socket that a dead kernel's child holds open.
	lastMessagesGrace = 2 * time.Second
)

// Client is connected to one kernel. Only one goroutine may send.
type Client struct {
	// Incoming has the messages of all channels, and closes when the kernel has closed them all.
	// A kernel drops what it publishes while this is left unread.
	Incoming <-chan Incoming

	key, session string
	sockets      map[Channel]socket
}

// Incoming is a message from the kernel, or why one was refused.
type Incoming struct {
	Message
	Channel Channel
	Err     error
}

// Dial waits for the kernel to listen. Once ctx ends, only what it has sent already is read.
func Dial(ctx context.Context, connection *Connection) (*Client, error) {
	incoming := make(chan Incoming, 256)
	c := &Client{Incoming: incoming, key: connection.key, session: rand.Text(), sockets: map[Channel]socket{}}
	for _, channel := range []Channel{Shell, Stdin, Control, IOPub} {
		conn, err := awaitListener(ctx, connection, channel)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(lastMessagesGrace)) })
		// Input requests are routed by the identity that the shell socket has.
		if c.sockets[channel], err = openSocket(conn, c.session, channel == IOPub); err != nil {
			return nil, fmt.Errorf("cannot connect to its %s socket: %w", channel, err)
		}
	}
	var readers sync.WaitGroup
	for channel, socket := range c.sockets {
		readers.Go(func() {
			for parts, err := socket.receive(); err == nil; parts, err = socket.receive() {
				message, refusal := decode(c.key, parts)
				incoming <- Incoming{message, channel, refusal}
			}
		})
	}
	go func() {
		readers.Wait()
		close(incoming)
	}()
	return c, nil
}

func awaitListener(ctx context.Context, connection *Connection, channel Channel) (net.Conn, error) {
	network, address := connection.address(channel)
	for {
		if conn, err := new(net.Dialer).DialContext(ctx, network, address); err == nil {
			return conn, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(redialEvery):
		}
	}
}

// Send sends JSON content and returns the message's ID. A failure means that
// the kernel is going, which whoever watches its process will report.
func (c *Client) Send(channel Channel, messageType string, content []byte, parent Header) string {
	header := Header{
		ID: rand.Text(), Type: messageType, Session: c.session, Username: "omicos",
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version: protocolVersion,
	}
	_ = c.sockets[channel].send(Message{Header: header, Parent: parent, Content: content}.encode(c.key))
	return header.ID
}
