package jupyter

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"omicos/internal/jsonx"
)

// Channel is one of a kernel's sockets.
type Channel string

// The channels that a client uses. The process itself is watched instead of the heartbeat.
const (
	Shell     Channel = "shell"
	Control   Channel = "control"
	Stdin     Channel = "stdin"
	IOPub     Channel = "iopub"
	heartbeat Channel = "hb"
)

const (
	loopback = "127.0.0.1"
	// longestTempDir leaves room for our own names in the 103 bytes of a socket's path.
	longestTempDir = 60
)

// Connection is where one kernel listens, and the key that signs its messages.
type Connection struct {
	folder string
	tcp    bool
	key    string
	ports  map[Channel]int
}

// NewConnection writes a connection file in a new private folder. The kernel's
// sockets are files in that folder or, with tcp, loopback ports.
func NewConnection(tempDir string, tcp bool) (*Connection, error) {
	if info, err := os.Stat(tempDir); err != nil || !info.IsDir() || !filepath.IsAbs(tempDir) || len(tempDir) > longestTempDir {
		tempDir = "/tmp"
	}
	folder, err := os.MkdirTemp(tempDir, "omicos-kernel-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the kernel's sockets: %w", err)
	}
	c := &Connection{folder: folder, tcp: tcp, key: rand.Text(), ports: map[Channel]int{}}
	if err := c.write(); err != nil {
		c.Remove()
		return nil, fmt.Errorf("cannot write the kernel's connection file: %w", err)
	}
	return c, nil
}

func (c *Connection) write() error {
	file := map[string]any{"transport": "ipc", "ip": c.socketPrefix(), "key": c.key, "signature_scheme": "hmac-sha256"}
	if c.tcp {
		file["transport"], file["ip"] = "tcp", loopback
	}
	for i, channel := range []Channel{Shell, Control, Stdin, IOPub, heartbeat} {
		c.ports[channel] = i + 1
		if c.tcp {
			listener, err := net.Listen("tcp", loopback+":0")
			if err != nil {
				return err
			}
			// Held until all are chosen, so that they differ.
			defer func() { _ = listener.Close() }()
			c.ports[channel] = listener.Addr().(*net.TCPAddr).Port
		}
		file[string(channel)+"_port"] = c.ports[channel]
	}
	return os.WriteFile(c.File(), jsonx.Raw(file), 0o600)
}

// File is the path that the kernel is given.
func (c *Connection) File() string { return filepath.Join(c.folder, "kernel.json") }

// Remove deletes the file and the sockets' names. Connected sockets go on working.
func (c *Connection) Remove() { _ = os.RemoveAll(c.folder) }

func (c *Connection) socketPrefix() string { return filepath.Join(c.folder, "socket") }

func (c *Connection) address(channel Channel) (network, address string) {
	if c.tcp {
		return "tcp", fmt.Sprint(loopback, ":", c.ports[channel])
	}
	return "unix", fmt.Sprint(c.socketPrefix(), "-", c.ports[channel])
}
