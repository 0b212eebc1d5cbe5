package boost

import (
	"encoding/binary"

	"github.com/ballast-ml/ballast/model/internal/treekernel"
)

const (
	tileRows = treekernel.Tile
	square   = 8 // rows and columns that are transposed at once
)

// roundUp returns the least multiple of a step that is at least count.
func roundUp(count, step int) int { return (count + step - 1) / step * step }

// tiles holds the bins of some rows by tile, then by column, and then by row.
// The last tile is padded with rows that mean nothing.
type tiles struct {
	count, columns int
	bins           []uint8
}

func (t *tiles) tile(at int) []uint8 { return t.bins[at*t.columns*tileRows:][:t.columns*tileRows] }

// newTiles copies some rows of a table.
func newTiles(table Table, rows []int32) *tiles {
	padded := roundUp(len(rows), tileRows)
	t := &tiles{count: padded / tileRows, columns: table.Columns, bins: make([]uint8, padded*table.Columns)}
	squared := len(rows) / square * square
	if table.Columns < square {
		squared = 0
	}
	var from, to [square]int
	for first := 0; first < squared; first += square {
		for at := range square {
			from[at], to[at] = int(rows[first+at])*table.Columns, at*tileRows
		}
		dst := t.tile(first / tileRows)[first%tileRows:]
		for next := 0; next < table.Columns; next += square {
			column := min(next, table.Columns-square) // the last square overlaps the one before
			transpose(dst[column*tileRows:], table.Bins[column:], &to, &from)
		}
	}
	for nth := squared; nth < len(rows); nth++ {
		dst := t.tile(nth / tileRows)
		for column, bin := range table.Row(int(rows[nth])) {
			dst[column*tileRows+nth%tileRows] = bin
		}
	}
	return t
}

// copyRows writes some columns of a tile to dst, by row. Their number is a multiple of eight.
func (t *tiles) copyRows(dst []uint8, tile int, columns []int32) {
	src := t.tile(tile)
	var from, to [square]int
	for first := 0; first < len(columns); first += square {
		for at := range square {
			from[at], to[at] = int(columns[first+at])*tileRows, at*len(columns)+first
		}
		for row := 0; row < tileRows; row += square {
			transpose(dst[row*len(columns):], src[row:], &to, &from)
		}
	}
}

// transpose sets dst[to[i] + j] = src[from[j] + i]. It exchanges the corners of squares of
// two bytes, then of four, and then of eight.
func transpose(dst, src []uint8, to, from *[square]int) {
	const ones, twos, fours = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	load := func(at int) uint64 { return binary.LittleEndian.Uint64(src[at : at+square : at+square]) }
	store := func(at int, word uint64) { binary.LittleEndian.PutUint64(dst[at:at+square:at+square], word) }
	a, b := exchange(load(from[0]), load(from[1]), 8, ones)
	c, d := exchange(load(from[2]), load(from[3]), 8, ones)
	a, c = exchange(a, c, 16, twos)
	b, d = exchange(b, d, 16, twos)
	e, f := exchange(load(from[4]), load(from[5]), 8, ones)
	g, h := exchange(load(from[6]), load(from[7]), 8, ones)
	e, g = exchange(e, g, 16, twos)
	f, h = exchange(f, h, 16, twos)
	a, e = exchange(a, e, 32, fours)
	b, f = exchange(b, f, 32, fours)
	c, g = exchange(c, g, 32, fours)
	d, h = exchange(d, h, 32, fours)
	store(to[0], a)
	store(to[1], b)
	store(to[2], c)
	store(to[3], d)
	store(to[4], e)
	store(to[5], f)
	store(to[6], g)
	store(to[7], h)
}

// exchange swaps the bits of b in a mask with those of a in the mask shifted up.
func exchange(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	differing := (a>>shift ^ b) & mask
	return a ^ differing<<shift, b ^ differing
}
