package output

import (
	"reflect"

	"omicos/execution"
	"omicos/kernel"
	"omicos/notebook/document"
)

// FeedText is how much printed text a Feed keeps.
const FeedText = 1 << 20

// Feed turns the outputs of running code into the latest items. Use it in the background, one call at a time.
type Feed struct {
	collector kernel.Collector
	// items are what shown decoded to. Keeping those that stay the same keeps their figures on screen.
	shown []kernel.Output
	items []*Item
}

// NewFeed returns the feed of an execution.
func NewFeed(id string) *Feed {
	return &Feed{collector: kernel.Collector{Limit: FeedText, Overflow: execution.OverflowNote(id)}}
}

// Add takes more outputs, and returns the arguments for List.Set.
func (f *Feed) Add(more []kernel.Output) (items []*Item, omitted bool) {
	for _, emitted := range more {
		f.collector.Add(emitted)
	}
	outputs, cut := f.collector.Glance(document.BriefBytes)
	skipped := max(0, len(outputs)-document.BriefOutputs)
	for i, shown := range outputs[skipped:] {
		if i < len(f.shown) && reflect.DeepEqual(shown, f.shown[i]) {
			items = append(items, f.items[i])
		} else {
			items = append(items, Decode(shown, cut > 0 && skipped+i == len(outputs)-1))
		}
	}
	f.shown, f.items = outputs[skipped:], items
	return items, skipped > 0
}
