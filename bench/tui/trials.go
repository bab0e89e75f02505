package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"omicos/e2e/tui/stock"
)

// firstSource is what every notebook begins with.
const firstSource = "# opening"

const (
	enter         = "\r"
	runAndAdvance = "\x12"
)

func plainNotebook(cells int) string {
	all := []stock.Cell{{Source: firstSource}}
	for i := 1; i < cells; i++ {
		all = append(all, stock.Cell{Source: fmt.Sprintf("total = sum(range(%d))\nprint('total', total)", i), Text: fmt.Sprintln("total", i*(i-1)/2)})
	}
	return stock.Notebook(all...)
}

func largeNotebook() string {
	cells := stock.HundredMegabytes()
	cells[0].Source = firstSource
	return stock.Notebook(cells...)
}

func milliseconds(since time.Time) float64 { return float64(time.Since(since).Microseconds()) / 1000 }

// startOn times a start until the first cell is shown and a character typed into it is too.
func startOn(notebook string) func(program) ([]float64, error) {
	return func(p program) ([]float64, error) {
		return p.with(notebook, func(s *session) ([]float64, error) {
			err := s.send("", firstSource)
			if err == nil {
				err = s.send(enter+"Q", "Q"+firstSource)
			}
			return []float64{milliseconds(s.started)}, err
		})
	}
}

// editAfter runs the first of two cells until it shows a text, and starts editing the second, which is below it.
func editAfter(p program, source, text string, use func(*session) ([]float64, error)) ([]float64, error) {
	return p.with(stock.Notebook(stock.Cell{Source: firstSource + "\n" + source}, stock.Cell{Source: "# typed:\npass"}), func(s *session) ([]float64, error) {
		if err := s.send("", firstSource); err != nil {
			return nil, err
		}
		time.Sleep(2 * time.Second) // lets a kernel that starts with the program come up
		if err := s.send(runAndAdvance, text); err != nil {
			return nil, err
		}
		time.Sleep(time.Second)
		if err := s.send(enter+"Q", "Q# typed"); err != nil {
			return nil, err
		}
		return use(s)
	})
}

func typeAndRest(p program) ([]float64, error) {
	const line, rest = "uality = adata.obs.n_genes > 200 and keep", 10 * time.Second
	return editAfter(p, "print('ready' * 2)", "readyready", func(s *session) ([]float64, error) {
		own, err := s.ownProcesses()
		if err != nil {
			return nil, err
		}
		time.Sleep(time.Second)
		before := len(s.Received())
		for _, key := range line {
			s.Send(string(key))
			time.Sleep(150 * time.Millisecond)
		}
		if err := s.send("", line); err != nil {
			return nil, err
		}
		time.Sleep(2 * time.Second)
		typed, nanoseconds := len(s.Received()), total(own, "task/*/schedstat", "")
		time.Sleep(rest)
		nanoseconds = total(own, "task/*/schedstat", "") - nanoseconds
		return []float64{
			total(own, "smaps_rollup", "\nPss:") * 1024 / 1e6,
			total(own, "smaps_rollup", "\nAnonymous:") * 1024 / 1e6,
			float64(typed-before) / float64(len(line)),
			float64(len(s.Received())-typed) / rest.Seconds(),
			100 * nanoseconds / float64(rest),
		}, nil
	})
}

// typeUnderFlood types beneath a cell that prints without pause. A slow program gets fewer keys.
func typeUnderFlood(p program) ([]float64, error) {
	const keys, longest = 400, 40 * time.Second
	return editAfter(p, "i = 0\nwhile True:\n    print('flood' * 2, i := i + 1)", "floodflood", func(s *session) ([]float64, error) {
		var delays []float64
		for begun := time.Now(); len(delays) < keys && time.Since(begun) < longest; {
			key, text := "z", "Qz# typed"
			if strings.Contains(s.Screen(), text) {
				key, text = "\x7f", "Q# typed"
			}
			time.Sleep(time.Duration(20+rand.IntN(30)) * time.Millisecond)
			pressed := time.Now()
			if err := s.send(key, text); err != nil {
				return nil, err
			}
			delays = append(delays, milliseconds(pressed))
		}
		return []float64{quantile(delays, 0.5), quantile(delays, 0.99)}, nil
	})
}
