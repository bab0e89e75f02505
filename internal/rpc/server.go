package rpc

import (
	"context"
	"io"
	"log"
	"runtime/debug"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
)

// Serve answers one connection until it closes and its calls have returned. greet hears who is calling.
func Serve(conn io.ReadWriteCloser, registry op.Registry, welcome Welcome, greet func(*op.Caller)) {
	var running sync.WaitGroup
	defer running.Wait()
	connected, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	defer func() { _ = conn.Close() }()

	s := newStream(conn)
	var greeting hello
	if s.read(&greeting) != nil {
		return
	}
	examine(conn, &greeting.Caller)
	if greeting.Protocol != nil && *greeting.Protocol != Version {
		welcome.Error = asError(op.Errorf(op.Protocol,
			"this project's host (omicos %s) speaks protocol %d, not %d", welcome.Release, Version, *greeting.Protocol))
	}
	if s.write(welcome) != nil {
		return
	}
	if welcome.Error == nil {
		greet(&greeting.Caller)
	}
	var abandons sync.Map
	for {
		var next request
		if s.read(&next) != nil {
			return
		}
		if next.Abandon {
			if abandon, ok := abandons.Load(next.ID); ok {
				abandon.(context.CancelFunc)()
			}
			continue
		}
		ctx, abandon := context.WithCancel(connected)
		abandons.Store(next.ID, abandon)
		running.Go(func() {
			defer abandons.Delete(next.ID)
			defer abandon()
			reply := response[any]{ID: next.ID, Error: welcome.Error}
			if welcome.Error == nil || next.Name == Discovery {
				reply = invoke(registry, op.Call{Context: ctx, Caller: &greeting.Caller, Connection: connected}, next)
			}
			if err := s.write(reply); err != nil {
				_ = s.write(response[any]{ID: next.ID, Error: asError(err)})
			}
		})
	}
}

func invoke(registry op.Registry, call op.Call, next request) (reply response[any]) {
	reply.ID = next.ID
	// One bad request must not take the kernels down with the host.
	defer func() {
		if fault := recover(); fault != nil {
			log.Printf("%s: %v\n%s", next.Name, fault, debug.Stack())
			reply.Error = asError(op.Errorf(op.Failed, "%s met a bug in omicos: %v; host.log in the private folder has details", next.Name, fault))
		}
	}()
	if len(next.Input) == 0 {
		next.Input = jsontext.Value("{}")
	}
	output, err := registry.Invoke(call, next.Name, next.Input)
	if err != nil {
		return response[any]{ID: next.ID, Error: asError(err)}
	}
	return response[any]{ID: next.ID, Output: output}
}

func asError(err error) *op.Error { return &op.Error{Code: op.CodeOf(err), Message: err.Error()} }
