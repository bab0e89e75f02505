package cells

import (
	"regexp"
	"slices"
	"sync"

	"omicos/kernel"
	"omicos/notebook/document"
	"omicos/ui/output"
	"omicos/ui/pane"
)

var imagePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`!\[[^\]]*\]\(\s*([^\s)]+)|<img\s[^>]*?src=["']([^"']+)`)
})

// fetchImages loads the images of a Markdown cell that is in view, to show under its text.
func (n *Notebook) fetchImages(index int) {
	const mostImages = 16
	cell, v := n.Cells[index], n.view(index)
	if v.imagesOf == cell.Source && v.version == 0 {
		return
	}
	var addresses []string
	for _, match := range imagePattern().FindAllStringSubmatch(cell.Source, mostImages) {
		addresses = append(addresses, match[1]+match[2])
	}
	n.release(v)
	if v.imagesOf, v.addresses = cell.Source, addresses; addresses == nil {
		return
	}
	env, in := n.env, document.ImagesInput{ID: n.Heading.ID, Cell: cell.ID, Addresses: addresses}
	pane.Go(env, func() (items []*output.Item, err error) {
		images, err := document.OpImages.Call(env.Context, env.Client, in)
		for _, image := range images {
			items = append(items, output.Decode(kernel.Output{Type: kernel.DisplayData, Data: image}, false))
		}
		return items, err
	}, func(items []*output.Item, _ error) { // without them, the text still names each image
		if slices.Equal(v.addresses, addresses) {
			v.outputs.Set(env, items, false)
			n.evict()
		}
	})
}
