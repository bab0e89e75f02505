package sixel

import (
	"image"
	"image/color"
)

// MaxColors is the number of colour registers that most terminals have.
const MaxColors = 256

// A shade stands for all pixels whose channels agree in their top six bits.
// A plot has a few thousand, so the palette is chosen among shades, not pixels.
type shade struct {
	rgb    [3]float64
	pixels float64
	bin    int
}

func binOf(p []byte) int { return int(p[0]>>2)<<12 | int(p[1]>>2)<<6 | int(p[2]>>2) }

// Quantize reduces an opaque image to at most limit colours (1 to [MaxColors]).
// It does not dither, which would blur text and defeat run-length encoding.
func Quantize(src *image.RGBA, limit int) *image.Paletted {
	dst := image.NewPaletted(src.Rect, nil)
	if src.Rect.Empty() {
		return dst
	}
	indexOfBin := make([]uint8, 1<<18)
	for i, c := range clusterShades(shadesOf(src), min(limit, MaxColors)) {
		r, g, b := uint8(c.mean[0]+0.5), uint8(c.mean[1]+0.5), uint8(c.mean[2]+0.5)
		dst.Palette = append(dst.Palette, color.RGBA{r, g, b, 0xff})
		for _, s := range c.shades {
			indexOfBin[s.bin] = uint8(i)
		}
	}
	for y := range src.Rect.Dy() {
		in, out := src.Pix[y*src.Stride:], dst.Pix[y*dst.Stride:]
		for x := range src.Rect.Dx() {
			out[x] = indexOfBin[binOf(in[4*x:])]
		}
	}
	return dst
}

func shadesOf(src *image.RGBA) []shade {
	var shades []shade
	position := make([]int32, 1<<18) // one-based; zero is "not seen"
	for y := range src.Rect.Dy() {
		row := src.Pix[y*src.Stride:]
		for x := range src.Rect.Dx() {
			p := row[4*x:]
			bin := binOf(p)
			if position[bin] == 0 {
				shades = append(shades, shade{rgb: [3]float64{float64(p[0]), float64(p[1]), float64(p[2])}, bin: bin})
				position[bin] = int32(len(shades))
			}
			shades[position[bin]-1].pixels++
		}
	}
	return shades
}

// A cluster is the shades that share one palette entry.
type cluster struct {
	shades []shade
	mean   [3]float64
	axis   int     // the channel that varies most
	spread float64 // the squared error along axis
}

// clusterShades keeps splitting the cluster that represents its pixels worst.
func clusterShades(shades []shade, limit int) []cluster {
	clusters := []cluster{newCluster(shades)}
	for len(clusters) < limit {
		worst := 0
		for i, c := range clusters {
			if c.spread > clusters[worst].spread {
				worst = i
			}
		}
		if clusters[worst].spread < 1 {
			break
		}
		low, high := clusters[worst].split()
		clusters[worst] = low
		clusters = append(clusters, high)
	}
	return clusters
}

func newCluster(shades []shade) cluster {
	c := cluster{shades: shades}
	for axis := range c.mean {
		var pixels, sum, spread float64
		for _, s := range shades {
			pixels += s.pixels
			sum += s.pixels * s.rgb[axis]
		}
		c.mean[axis] = sum / pixels
		for _, s := range shades {
			d := s.rgb[axis] - c.mean[axis]
			spread += s.pixels * d * d
		}
		if spread > c.spread {
			c.axis, c.spread = axis, spread
		}
	}
	return c
}

func (c cluster) split() (low, high cluster) {
	n := 0
	for i, s := range c.shades {
		if s.rgb[c.axis] < c.mean[c.axis] {
			c.shades[i], c.shades[n] = c.shades[n], s
			n++
		}
	}
	return newCluster(c.shades[:n]), newCluster(c.shades[n:])
}
