// Package stock makes notebooks that have outputs already, for stories and benchmarks.
package stock

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"

	"omicos/internal/jsonx"
)

// Cell is a code cell, with what it printed and drew.
type Cell struct {
	Source, Text string
	// PNG is base64.
	PNG string
}

type object = map[string]any

// Notebook is the file of a Python notebook.
func Notebook(cells ...Cell) string {
	var stored []object
	for i, cell := range cells {
		outputs := []object{}
		if cell.Text != "" {
			outputs = append(outputs, object{"output_type": "stream", "name": "stdout", "text": cell.Text})
		}
		if cell.PNG != "" {
			outputs = append(outputs, object{"output_type": "display_data", "metadata": object{}, "data": object{"image/png": cell.PNG}})
		}
		stored = append(stored, object{
			"cell_type": "code", "id": fmt.Sprint("c", i), "metadata": object{}, "execution_count": i + 1, "source": cell.Source, "outputs": outputs,
		})
	}
	kernelspec := object{"name": "python3", "display_name": "Python 3", "language": "python"}
	return string(jsonx.Raw(object{"nbformat": 4, "nbformat_minor": 5, "metadata": object{"kernelspec": kernelspec}, "cells": stored}))
}

// HundredMegabytes is 41 cells with a figure each. The second takes 20 MB, and the others 2 MB.
func HundredMegabytes() []Cell {
	cells, usual := make([]Cell, 41), Noise(2_000_000)
	for i := range cells {
		cells[i] = Cell{Source: fmt.Sprintf("plot(%d)", i), PNG: usual}
	}
	cells[1].PNG = Noise(20_000_000)
	return cells
}

// Noise is a PNG that takes about that many bytes as base64.
func Noise(size int) string {
	const width, bytesPerPixel = 1000, 4
	picture := image.NewNRGBA(image.Rect(0, 0, width, size*3/4/bytesPerPixel/width))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, picture) // a buffer takes anything
	return base64.StdEncoding.EncodeToString(file.Bytes())
}
