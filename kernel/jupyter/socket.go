package jupyter

import (
	"bufio"
	"net"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// socket carries messages of several parts to and from one peer.
type socket interface {
	send(parts [][]byte) error
	receive() ([][]byte, error)
}

// zeromq uses only the library's framing. Its sockets would add queues and slow retries.
type zeromq struct{ conn *zmq4.Conn }

// openSocket greets the peer as a subscriber to everything, or else as a dealer.
func openSocket(conn net.Conn, identity string, subscriber bool) (socket, error) {
	kind := zmq4.Dealer
	if subscriber {
		kind = zmq4.Sub
	}
	opened, err := zmq4.Open(buffered{conn, bufio.NewReaderSize(conn, 64<<10)}, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	if err != nil {
		return nil, err
	}
	s := zeromq{opened}
	if subscriber {
		const subscribe = 1
		err = s.send([][]byte{{subscribe}})
	}
	return s, err
}

func (s zeromq) send(parts [][]byte) error { return s.conn.SendMsg(zmq4.NewMsgFrom(parts...)) }

func (s zeromq) receive() ([][]byte, error) {
	for {
		if message, err := s.conn.RecvMsg(); err != nil || message.Type != zmq4.CmdMsg {
			return message.Frames, err
		}
	}
}

// buffered saves two system calls for each part of a message.
type buffered struct {
	net.Conn
	reader *bufio.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }
