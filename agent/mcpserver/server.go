// Package mcpserver offers a project's tools and skills to an MCP client. It holds no state worth
// losing and decides nothing: it is one agent's connection to the host, which enforces approvals.
package mcpserver

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omicos/agent/skills"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/version"
)

//go:embed instructions.md
var instructions string

// maxMessage holds the longest code, or an imported notebook, in any escaping.
const maxMessage = 256 << 20

// Options describe a server.
type Options struct {
	Project project.Project
	// Registry gives the declarations. Its handlers are not called.
	Registry op.Registry
	// Toolsets are offered beside the default one.
	Toolsets []string
	// Caller has the environment and the settings. Its role, session and name are replaced.
	Caller op.Caller
	// Connect reaches the host, starting it if need be.
	Connect func(op.Caller) (*rpc.Client, error)
}

// Serve answers one client on standard input and output, until that leaves. No host starts before the first call of a tool.
func Serve(ctx context.Context, options Options) error {
	tools, others, err := Select(options.Registry, options.Toolsets)
	if err != nil {
		return err
	}
	told := instructions + "\nThe project is " + options.Project.Root + "."
	if len(others) > 0 {
		told += " The owner can offer you more tools with omicos mcp --toolsets " + strings.Join(others, ",") + "."
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "omicos", Version: version.Number}, &mcp.ServerOptions{Instructions: told})
	host := &link{project: options.Project, caller: options.Caller, connect: options.Connect}
	host.caller.Role, host.caller.Session = op.Agent, uuid.NewString()
	defer host.close()
	for _, operation := range tools {
		if host.caller.Forbidden(operation.Name) != nil {
			continue
		}
		tool, err := describe(operation)
		if err != nil {
			return err
		}
		server.AddTool(tool, host.handler(operation))
	}
	offerSkills(server, options.Project.Root)
	return server.Run(ctx, &mcp.StdioTransport{MaxLineLength: maxMessage})
}

// Select returns the tools of the default toolset and of those named, and the names of the other toolsets.
func Select(registry op.Registry, toolsets []string) (tools []op.Operation, others []string, err error) {
	var known []string
	for _, tool := range registry.Tools() {
		if known = append(known, tool.Toolset); tool.Toolset == "" || slices.Contains(toolsets, tool.Toolset) || slices.Contains(toolsets, "all") {
			tools = append(tools, tool)
		} else {
			others = append(others, tool.Toolset)
		}
	}
	known = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(known))), func(name string) bool { return name == "" })
	known = append(known, "default", "all")
	for _, name := range toolsets {
		if !slices.Contains(known, name) {
			return nil, nil, fmt.Errorf("there is no toolset %q; use %s", name, strings.Join(known, ", "))
		}
	}
	return tools, slices.Compact(slices.Sorted(slices.Values(others))), nil
}

// describe gives a tool the hints of its class.
func describe(operation op.Operation) (*mcp.Tool, error) {
	schema, err := operation.Input()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", operation.Name, err)
	}
	asks := operation.Class == op.Approval
	return &mcp.Tool{Name: operation.Name, Description: operation.Summary, InputSchema: schema, Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint: operation.Class == op.Read, DestructiveHint: &asks, OpenWorldHint: &asks,
		IdempotentHint: !asks || slices.Contains(schema.Required, "operation_id"),
	}}, nil
}

// offerSkills makes each skill a prompt, for a person to pick, and a resource, for a model to read.
func offerSkills(server *mcp.Server, root string) {
	const markdown = "text/markdown"
	found, err := skills.List(root)
	if err != nil {
		log.Print(err)
	}
	for _, skill := range found {
		server.AddPrompt(&mcp.Prompt{Name: skill.ID, Description: skill.Description}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{
				Description: skill.Description, Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: skill.Body}}},
			}, nil
		})
		resource := &mcp.Resource{URI: "omicos://skills/" + url.PathEscape(skill.ID), Name: skill.ID, Description: skill.Description, MIMEType: markdown}
		server.AddResource(resource, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: resource.URI, MIMEType: markdown, Text: skill.Body}}}, nil
		})
	}
}
