package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// listing holds Slurm's rows by job name. A row's Task is its index in its array.
type listing map[string][]Status

// poller holds the latest answer of one controller.
type poller struct {
	turn  chan struct{}
	asked time.Time
	rows  listing
	err   error
}

// pollers has a poller for each way to reach a controller.
var pollers sync.Map

// queue lists all of the user's jobs as of a moment after since. It asks only if nobody else has.
func (c Cluster) queue(ctx context.Context, since time.Time) (listing, error) {
	route := slices.DeleteFunc(slices.Clone(c.Env), func(variable string) bool {
		return misleads(variable) || !strings.HasPrefix(variable, "SLURM_") && !strings.HasPrefix(variable, "PATH=")
	})
	shared, _ := pollers.LoadOrStore(strings.Join(route, "\x00"), &poller{turn: make(chan struct{}, 1)})
	p := shared.(*poller)
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if !p.asked.After(since) {
		asked := time.Now()
		// By user, which is one light request, and unlike a list of IDs is no error once a job is forgotten.
		text, err := c.ask(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", fmt.Sprint("--user=", os.Getuid()), "--format=%i|%T|%N|%r|%j")
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		p.asked, p.rows, p.err = asked, parseListing(text), err
	}
	return p.rows, p.err
}

// accounts lists what sacct remembers of some jobs. Many clusters have no accounting, which gives an empty listing.
func (c Cluster) accounts(ctx context.Context, ids string) listing {
	text, _ := c.ask(ctx, "sacct", "--noheader", "--parsable2", "--allocations", "--jobs="+ids, "--format=JobID,State,NodeList,Reason,JobName")
	return parseListing(text)
}

// parseListing reads lines of ID|STATE|NODE|REASON|NAME.
func parseListing(text string) listing {
	rows := listing{}
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 5)
		if len(fields) < 5 {
			continue
		}
		row := Status{State: stateOf(fields[1]), Node: strings.TrimPrefix(fields[2], "None assigned")}
		switch {
		case row.State == Pending:
			row.Reason = fields[3]
		case fields[1] == "SUSPENDED" || fields[1] == "STOPPED":
			row.Reason = suspended
		case fields[1] == "COMPLETING":
			row.Reason = completing
		}
		id, indexes, isArray := strings.Cut(fields[0], "_")
		for _, index := range expand(cmp.Or(indexes, "0")) {
			if row.Task, row.JobID = index, id; isArray {
				row.JobID += "_" + strconv.Itoa(index)
			}
			rows[fields[4]] = append(rows[fields[4]], row)
		}
	}
	return rows
}

// expand reads "7" or "[0-3,9%2]".
func expand(indexes string) (all []int) {
	indexes, _, _ = strings.Cut(strings.Trim(indexes, "[]"), "%")
	for span := range strings.SplitSeq(indexes, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, err1 := strconv.ParseUint(from, 10, 22) // Slurm's indexes end at four million
		last, err2 := strconv.ParseUint(cmp.Or(to, from), 10, 22)
		for index := first; index <= last && err1 == nil && err2 == nil; index++ {
			all = append(all, int(index))
		}
	}
	return all
}

// pollLimit is the longest pause between polls.
func (c Cluster) pollLimit() time.Duration {
	return time.Duration(cmp.Or(max(c.Settings.PollSeconds, 0), 30) * float64(time.Second))
}
