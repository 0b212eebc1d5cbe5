package format3

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// Grid is numbers that are multiples of 1 / Scale. Steps has the multiples as
// signed varints, deflated, so that a small one takes a few bits.
type Grid struct {
	Scale float64 `json:"scale"`
	Steps []byte  `json:"steps"`
}

// NewGrid rounds some values.
func NewGrid(values []float32, scale float64) Grid {
	steps := make([]byte, 0, len(values))
	for _, value := range values {
		steps = binary.AppendVarint(steps, int64(math.RoundToEven(float64(value)*scale)))
	}
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.HuffmanOnly) // the level is valid, and a buffer takes every write
	_, _ = w.Write(steps)
	_ = w.Close()
	return Grid{scale, packed.Bytes()}
}

var errGrid = errors.New("a list of rounded numbers is damaged, or has the wrong length")

// Values returns the numbers, of which there must be so many.
func (g Grid) Values(count int) ([]float32, error) {
	// Each takes a bit at least, which keeps a small file from asking for much memory.
	if !(g.Scale > 0) || count > 8*len(g.Steps) {
		return nil, errGrid
	}
	steps, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(g.Steps)), int64(count)*binary.MaxVarintLen64+1))
	if err != nil {
		return nil, errGrid
	}
	values := make([]float32, count)
	for at := range values {
		step, size := binary.Varint(steps)
		if size <= 0 {
			return nil, errGrid
		}
		values[at] = float32(float64(step) / g.Scale)
		steps = steps[size:]
	}
	if len(steps) > 0 {
		return nil, errGrid
	}
	return values, nil
}
