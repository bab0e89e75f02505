package connections

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omicos/agent/result"
	"omicos/internal/human"
	"omicos/internal/jsonx"
)

// content gathers what a server sent, as far as a model can take it.
type content struct {
	texts  []string
	images []result.Image
}

func (c *content) add(part mcp.Content) {
	switch part := part.(type) {
	case *mcp.TextContent:
		c.texts = append(c.texts, part.Text)
	case *mcp.ImageContent:
		c.addBytes(part.Data)
	case *mcp.AudioContent:
		c.addBytes(part.Data)
	case *mcp.EmbeddedResource:
		c.addResource(part.Resource)
	case *mcp.ResourceLink:
		c.texts = append(c.texts, "[resource "+part.URI+"]")
	}
}

func (c *content) addResource(resource *mcp.ResourceContents) {
	switch {
	case resource == nil:
	case resource.Blob != nil:
		c.addBytes(resource.Blob)
	default:
		c.texts = append(c.texts, resource.Text)
	}
}

func (c *content) addBytes(data []byte) {
	mime := http.DetectContentType(data)
	if (mime == "image/png" || mime == "image/jpeg") && len(c.images) < result.MaxImages && len(data) <= result.MaxImageBytes {
		c.images = append(c.images, result.Image{Mime: mime, Data: data})
	} else {
		c.texts = append(c.texts, fmt.Sprintf("[%s of %s left out]", human.Bytes(int64(len(data))), mime))
	}
}

func (c *content) result() result.Result {
	return result.Result{Text: strings.Join(c.texts, "\n"), Images: c.images}
}

// resources reads one, or lists them.
func (l *link) resources(ctx context.Context, arguments jsontext.Value) (result.Result, error) {
	var in struct {
		URI    string `json:"uri"`
		Cursor string `json:"cursor"`
	}
	if err := jsonx.Unmarshal(arguments, &in); err != nil {
		return result.Result{}, invalid("uri and cursor are strings")
	}
	if in.URI != "" {
		read, err := l.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: in.URI})
		if err != nil {
			return result.Result{}, err
		}
		var answer content
		for _, resource := range read.Contents {
			answer.addResource(resource)
		}
		return answer.result(), nil
	}
	page, err := l.session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: in.Cursor})
	if err != nil {
		return result.Result{}, err
	}
	listing := map[string]any{"resources": page.Resources, "nextCursor": page.NextCursor}
	if templates, err := l.session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{}); err == nil { // a server need not have any
		listing["templates"] = templates.ResourceTemplates
	}
	text, err := jsonx.Marshal(listing)
	return result.Result{Text: string(text)}, err
}
