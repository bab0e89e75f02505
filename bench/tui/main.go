// Command tui measures the workbench beside euporie, on the same notebooks, interpreter and terminal.
//
//	go run ./bench/tui [-euporie VENV] [-rounds N] PATH-TO-OMICOS
//
// The virtual environment needs euporie and ipykernel. It reads /proc, so it needs Linux.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
)

// figure is one row of the report.
type figure struct {
	name, unit, target string
	met                func(ours, peer float64) bool
}

func times(factor float64) func(ours, peer float64) bool {
	return func(ours, peer float64) bool { return ours*factor <= peer }
}

func atMost(limit float64) func(ours, peer float64) bool {
	return func(ours, _ float64) bool { return ours <= limit }
}

// trial is one way to use a program, and the figures that it yields.
type trial struct {
	figures []figure
	run     func(program) ([]float64, error)
	// once marks a trial that is too long to repeat, or that takes its own many samples.
	once bool
}

func trials() []trial {
	return []trial{
		{figures: []figure{{"usable, 5 cells", "ms", "10×", times(10)}}, run: startOn(plainNotebook(5))},
		{figures: []figure{{"usable, 500 cells", "ms", "10×", times(10)}}, run: startOn(plainNotebook(500))},
		{figures: []figure{{"usable, 100 MB", "ms", "1000 ms", atMost(1000)}}, run: startOn(largeNotebook()), once: true},
		{figures: []figure{
			{"memory without the kernel (PSS)", "MB", "4×", times(4)},
			{"  of which private", "MB", "4×", times(4)},
			{"sent for a keystroke", "B", "1×", times(1)},
			{"sent while idle", "B/s", "0", atMost(0)},
			{"CPU while idle", "%", "0.5 %", atMost(0.5)},
		}, run: typeAndRest, once: true},
		{figures: []figure{
			{"keystroke under a flood, median", "ms", "33 ms", atMost(33)},
			{"keystroke under a flood, p99", "ms", "33 ms", atMost(33)},
		}, run: typeUnderFlood, once: true},
	}
}

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir()
	environments := cmp.Or(os.Getenv("OMICOS_TEST_ENV"), filepath.Join(cache, "omicos-test"))
	venv := flag.String("euporie", filepath.Join(environments, "euporie"), "the virtual environment with euporie and ipykernel")
	rounds := flag.Int("rounds", 5, "how many starts to take the median of")
	if flag.Parse(); flag.NArg() != 1 || *rounds < 1 {
		log.Fatal("usage: go run ./bench/tui [-euporie VENV] [-rounds N] PATH-TO-OMICOS")
	}
	omicos, err := filepath.Abs(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	bin := filepath.Join(*venv, "bin")
	programs := [2]program{{[]string{omicos, "tui"}, bin, true}, {[]string{filepath.Join(bin, "euporie-notebook")}, bin, false}}
	for _, p := range programs { // fills the caches
		if _, err := startOn(plainNotebook(5))(p); err != nil {
			log.Fatalf("%s: %v", p.command[0], err)
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\tomicos\teuporie\teuporie ÷ omicos\ttarget\t")
	for _, t := range trials() {
		ours, peer := compare(t, programs, *rounds)
		for i, f := range t.figures {
			_, _ = fmt.Fprintln(table, f.row(ours[i], peer, i))
		}
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

// compare alternates between the programs, and gives each figure's median. peer is nil if euporie did not get through.
func compare(t trial, programs [2]program, rounds int) (ours, peer []float64) {
	if t.once {
		rounds = 1
	}
	var samples [2][][]float64
	for range rounds {
		for side, p := range programs {
			values, err := t.run(p)
			switch {
			case err == nil:
				samples[side] = append(samples[side], values)
			case p.hasHost:
				log.Fatalf("omicos, %s: %v", t.figures[0].name, err)
			default:
				log.Printf("euporie, %s: %v", t.figures[0].name, err)
			}
		}
	}
	medians := func(rounds [][]float64) (values []float64) {
		for i := 0; len(rounds) > 0 && i < len(t.figures); i++ {
			var column []float64
			for _, round := range rounds {
				column = append(column, round[i])
			}
			values = append(values, quantile(column, 0.5))
		}
		return values
	}
	return medians(samples[0]), medians(samples[1])
}

func (f figure) row(ours float64, peers []float64, i int) string {
	peer, shown, ratio := 0.0, "did not finish", "–"
	if peers != nil {
		if peer, shown = peers[i], fmt.Sprintf("%.1f %s", peers[i], f.unit); ours > 0 {
			ratio = fmt.Sprintf("%.1f×", peer/ours)
		}
	}
	verdict := "MISSED"
	if f.met(ours, peer) {
		verdict = "met"
	}
	return fmt.Sprintf("%s\t%.1f %s\t%s\t%s\t%s\t%s", f.name, ours, f.unit, shown, ratio, f.target, verdict)
}

func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[min(int(share*float64(len(values))), len(values)-1)]
}
