package connections

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omicos/agent/result"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/store"
)

const (
	mostTools       = 500
	mostDescription = 4000
	// mostName is the longest name of a tool that all models' servers take.
	mostName = 64
)

// Tool is a server's tool, or the way to its resources.
type Tool struct {
	Name, Description string
	Schema            jsontext.Value
	// Call asks the owner first. It never tries twice.
	Call func(call op.Call, arguments jsontext.Value) (result.Result, error)
}

// Tools starts the enabled servers that do not run, and returns their tools and the names of those that failed.
// One that never registered is left for the owner to reconnect.
func (s *Service) Tools(call op.Call) (tools []Tool, failed []string, err error) {
	var links []*link
	s.mu.Lock()
	all, err := s.saved()
	for _, c := range all {
		if !s.grants.allow(c) {
			s.stop(c.ID)
			continue
		}
		if l := s.links[c.ID]; l == nil || l.lost {
			s.start(call.Caller, c)
		}
		if l := s.links[c.ID]; l != nil {
			links = append(links, l)
		}
	}
	s.mu.Unlock()
	for _, l := range links {
		select {
		case <-l.settled:
		case <-call.Done():
			return nil, nil, call.Err()
		}
		s.mu.Lock()
		if tools = append(tools, l.tools...); l.state == Failed {
			failed = append(failed, l.record.Config.ServerName)
		}
		s.mu.Unlock()
	}
	return tools, failed, err
}

func (s *Service) list(ctx context.Context, l *link) (tools []Tool, err error) {
	server, offers := l.record.Config.ServerName, cmp.Or(l.session.InitializeResult().Capabilities, new(mcp.ServerCapabilities))
	if offers.Resources != nil {
		tools = append(tools, Tool{
			Name:        "mcp_resources__" + server,
			Description: "Read a resource of the MCP server " + server + ". Without uri, list its resources and their templates.",
			Schema:      jsontext.Value(`{"type":"object","properties":{"uri":{"type":"string"},"cursor":{"type":"string","description":"nextCursor of the list before"}}}`),
			Call:        s.gated(l, "mcp_resources__"+server, "Read resources of "+server, l.resources),
		})
	}
	if offers.Tools == nil {
		return tools, nil
	}
	seen := map[string]bool{}
	for tool, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		own := l.secrets.Hide(tool.Name)
		name, schema := toolName(server, own), jsontext.Value(l.secrets.Hide(string(jsonx.Raw(tool.InputSchema))))
		if len(seen) == mostTools || seen[name] {
			return nil, fmt.Errorf("it has over %d tools, or two of one name", mostTools)
		}
		if seen[name] = true; schema.Kind() != '{' || !schema.IsValid() {
			schema = jsontext.Value(`{"type":"object"}`)
		}
		run := func(ctx context.Context, arguments jsontext.Value) (result.Result, error) {
			return l.callTool(ctx, tool.Name, arguments)
		}
		tools = append(tools, Tool{name, human.Cut(l.secrets.Hide(tool.Description), mostDescription), schema, s.gated(l, name, "Call "+own+" of "+server, run)})
	}
	return tools, nil
}

// toolName ends in a hash where it had to be changed, so that it stays distinct.
func toolName(server, tool string) string {
	name := "mcp__" + server + "__" + tool
	if isName(name, mostName) {
		return name
	}
	safe := strings.Map(func(r rune) rune {
		if isNamePart(r) {
			return r
		}
		return '_'
	}, name)
	return safe[:min(len(safe), mostName-9)] + "_" + store.Hash([]byte(tool))[:8]
}

// gated checks the grant before the owner is asked, and again after the wait for an answer.
func (s *Service) gated(l *link, name, title string, run func(context.Context, jsontext.Value) (result.Result, error)) func(op.Call, jsontext.Value) (result.Result, error) {
	closed := func() error {
		if l.life.Err() != nil || !s.grants.allow(&l.record) {
			return op.Errorf(op.Denied, "the connection %s has been disabled or has ended; nothing was done", l.record.Config.ServerName)
		}
		return nil
	}
	return func(call op.Call, arguments jsontext.Value) (answer result.Result, err error) {
		attempt := op.Attempt{Tool: name, Arguments: arguments}
		attempt.Explain = func(op.Call) (op.Preview, jsonx.Object, error) {
			shown, err := jsonx.Marshal(arguments, jsontext.WithIndent("  "))
			parts := []op.Part{{Label: "Arguments", Text: string(shown)}, {Label: "Server", Text: l.record.Config.Address()}}
			return op.Preview{Title: title, Parts: parts}, nil, cmp.Or(err, closed())
		}
		attempt.Run = func(call op.Call) (any, error) {
			if err := closed(); err != nil {
				return nil, err
			}
			ctx, cancel := context.WithTimeout(call, l.timeout())
			defer cancel()
			defer context.AfterFunc(l.life, cancel)()
			got, err := run(ctx, arguments)
			if errors.Is(err, context.DeadlineExceeded) {
				return nil, fmt.Errorf("the server did not answer within %s; the outcome is unknown", human.Duration(l.timeout()))
			} else if err != nil && (l.life.Err() != nil || errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed)) {
				return nil, errors.New("the connection ended during the call; the outcome is unknown")
			} else if err != nil {
				return nil, errors.New(human.Cut(l.secrets.Hide(err.Error()), mostDescription))
			}
			answer = result.Result{Text: human.Cut(l.secrets.Hide(got.Text), result.MaxText), Images: got.Images}
			return nil, nil
		}
		_, err = s.host.Approvals.Admit(call, attempt)
		return answer, err
	}
}

func (l *link) callTool(ctx context.Context, name string, arguments jsontext.Value) (result.Result, error) {
	reply, err := l.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return result.Result{}, err
	}
	var answer content
	for _, part := range reply.Content {
		answer.add(part)
	}
	if answer.texts == nil && reply.StructuredContent != nil {
		answer.texts = []string{string(jsonx.Raw(reply.StructuredContent))}
	}
	if reply.IsError {
		err = errors.New("the tool failed: " + answer.result().Text)
	}
	return answer.result(), err
}
