// Command panes times the opening of each pane and keys in it, in a project of the usual size and in one of ten times that.
//
//	go run ./bench/panes PATH-TO-OMICOS    (with matplotlib and IPython)
//
// A time runs from a key to the screen that has what the key asked for. The host is running; the workbench is new in each round.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"omicos/e2e/tui/terminal"
)

const (
	rounds = 5
	// target is where a wait begins to be felt.
	target = 100 * time.Millisecond
	// glance lets the work of one step end before the next is timed.
	glance = 50 * time.Millisecond
)

func main() {
	if log.SetFlags(0); len(os.Args) != 2 {
		log.Fatal("usage: go run ./bench/panes PATH-TO-OMICOS")
	}
	omicos := must(filepath.Abs(os.Args[1]))
	usual, tenfold := measure(omicos, timesUsual(1)), measure(omicos, timesUsual(10))
	fmt.Printf("usual size: %+v\n%-44s %9s %9s  target %s\n", timesUsual(1), "", "usual", "ten times", target)
	status := 0
	for i, s := range tour(sizes{}) {
		if s.name == "" {
			continue
		}
		verdict := "met"
		if max(usual[i], tenfold[i]) > target {
			verdict, status = "MISSED", 1
		}
		fmt.Printf("%-44s %6d ms %6d ms  %s\n", s.name, usual[i].Milliseconds(), tenfold[i].Milliseconds(), verdict)
	}
	os.Exit(status)
}

// measure gives the median time of each step of the tour.
func measure(omicos string, size sizes) (medians []time.Duration) {
	p := project{size, omicos, must(os.MkdirTemp("", "omicos-bench-"))}
	defer func() {
		_ = p.command("stop", "--force").Run()
		_ = os.RemoveAll(p.home)
	}()
	p.fill()
	syscall.Sync()
	times := make([][]time.Duration, len(tour(size)))
	for range rounds {
		for i, took := range p.walk() {
			times[i] = append(times[i], took)
		}
	}
	for _, all := range times {
		medians = append(medians, slices.Sorted(slices.Values(all))[rounds/2])
	}
	return medians
}

func (p project) walk() (times []time.Duration) {
	began := time.Now()
	screen := must(terminal.Start(p.command("tui"), terminal.Options{Columns: 120, Rows: 40}))
	defer screen.HangUp()
	for i, s := range tour(p.sizes) {
		shown := terminal.Shows(s.shows...)
		if i > 0 {
			if time.Sleep(glance); shown(screen.Screen()) {
				log.Panicf("%q is on the screen before its key:\n%s", s.shows, screen.Screen())
			}
			began = time.Now()
		}
		if screen.Send(s.keys); !screen.Wait(20*time.Second, shown) {
			log.Panicf("%q did not appear:\n%s", s.shows, screen.Screen())
		}
		times = append(times, time.Since(began))
	}
	return times
}
