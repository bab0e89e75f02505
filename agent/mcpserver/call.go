package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omicos/agent/result"
	"omicos/approval"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/rpc"
)

const (
	progressEvery = 2 * time.Second
	nameWidth     = 40
)

// link is the agent's connection. It is made again, under the same session, when the host has gone.
type link struct {
	project project.Project
	connect func(op.Caller) (*rpc.Client, error)

	mu      sync.Mutex
	caller  op.Caller
	current *rpc.Client
}

func (l *link) client(who *mcp.Implementation) (_ *rpc.Client, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		select {
		case <-l.current.Gone():
			l.current.Close()
		default:
			return l.current, nil
		}
	}
	if who != nil {
		l.caller.Name = human.Headline(who.Name, nameWidth)
	}
	l.caller.Name = cmp.Or(l.caller.Name, "MCP client")
	l.current, err = l.connect(l.caller)
	return l.current, err
}

func (l *link) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.current.Close()
	}
}

// handler reports failures as results, which a model sees, and not as errors of the protocol.
func (l *link) handler(operation op.Operation) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := l.call(ctx, request)
		if op.CodeOf(err) == op.Gone && operation.Class == op.Read {
			answer, err = l.call(ctx, request)
		} else if op.CodeOf(err) == op.Gone {
			err = op.Errorf(op.Gone, "the project's host stopped, and its kernels with it, so the outcome of this call is unknown. "+
				"Your next call starts a new host; read omicos_execution_status before you repeat anything")
		}
		if err != nil {
			answer.Text = human.Cut(fmt.Sprintf("%s: %v", op.CodeOf(err), err), result.MaxText)
		}
		content := []mcp.Content{&mcp.TextContent{Text: answer.Text}}
		for _, image := range answer.Images {
			content = append(content, &mcp.ImageContent{MIMEType: image.Mime, Data: image.Data})
		}
		return &mcp.CallToolResult{Content: content, IsError: err != nil}, nil
	}
}

func (l *link) call(ctx context.Context, request *mcp.CallToolRequest) (result.Result, error) {
	client, err := l.client(request.ClientInfo())
	if err != nil {
		return result.Result{}, err
	}
	if token := request.Params.GetProgressToken(); token != nil {
		defer reportProgress(ctx, request.Session, token, client)()
	}
	var output jsontext.Value
	arguments := jsontext.Value(request.Params.Arguments)
	if len(arguments) == 0 || arguments.Kind() == 'n' {
		arguments = jsontext.Value("{}")
	}
	if err := client.Call(ctx, request.Params.Name, arguments, &output); err != nil {
		return result.Result{}, err
	}
	return result.Of(l.project, output)
}

// reportProgress tells the client what a call waits for. Once stop has returned, it says no more.
func reportProgress(ctx context.Context, session *mcp.ServerSession, token any, host op.Client) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for began, pause := time.Now(), progressEvery/4; ; pause = progressEvery {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			message := "Working for " + human.Duration(time.Since(began))
			if waiting, _ := approval.OpOwn.Call(ctx, host, op.None{}); len(waiting) > 0 {
				message = "Waiting for the owner: answer in the Approvals pane, or run omicos approve " + waiting[0].ID
			}
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: time.Since(began).Seconds(), Message: message})
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}
