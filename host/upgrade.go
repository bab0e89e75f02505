package host

import (
	"omicos/internal/rpc"
	"omicos/internal/version"
)

// OtherBuild tells the user that a client's host is not this omicos. It is empty if it is.
func OtherBuild(client *rpc.Client) string {
	if client.Welcome.Release == version.Number {
		return ""
	}
	return "this project's host is omicos " + client.Welcome.Release + ", not " + version.Number +
		"; it stays while it is in use, and omicos stop ends it, with its kernels"
}

// retire ends the host of another build, and the connection, if that loses nothing.
// One on another node was put there on purpose.
func retire(client *rpc.Client) bool {
	if OtherBuild(client) == "" || client.Node != "" || Stop(client, StopInput{IfUnused: true}) != nil {
		return false
	}
	client.Close()
	return true
}
