package page

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os/exec"
	"strconv"
)

// poppler converts a PDF, which omicos itself can only place in another.
func poppler(ctx context.Context, pdf []byte, options ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "pdftocairo", append(options, "-", "-")...)
	command.Stdin = bytes.NewReader(pdf)
	converted, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("pdftocairo cannot convert its PDF: %.200q", bytes.TrimSpace(failed.Stderr)))
	} else if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("a PDF goes into an SVG or a PNG only through pdftocairo; install poppler, export a PDF, or save the panel as SVG")
	}
	return converted, err
}

// drawPDF gives a PDF's page with its longer side that long.
func drawPDF(ctx context.Context, pdf []byte, side int) (image.Image, error) {
	file, err := poppler(ctx, pdf, "-png", "-transp", "-singlefile", "-cropbox", "-scale-to", strconv.Itoa(side))
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(file))
}
