package data

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
)

// HashID returns the first eight bytes of the SHA-256 of an id. Nodes that must be put
// in some order are sorted by it, since the order of the ids may follow the classes.
func HashID(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])
}

// SumOfHashes identifies a set of ids, in whatever order and in however many parts it is summed.
func SumOfHashes(ids []string) (sum uint64) {
	for _, id := range ids {
		sum += HashID(id)
	}
	return sum
}

// Fingerprints returns a hash of each node's own row: its time, its links and keys, and the features
// that keep accepts. It leaves out the id, the label, the split, the edges and related tables, and is 0 for
// a blank row. Model files store these hashes, so they must never change.
func (g *Graph) Fingerprints(keep func(feature string) bool) []uint64 {
	joined := g.joinedFeatures()
	return g.cells(g.Numbers, func(feature string) bool { return keep(feature) && !joined[feature] }).fingerprints()
}

// cells gives a hash for each cell of the node table, of its column and its value; 0 is blank.
type cells struct {
	nodes  int
	dense  []func(node int) uint64
	counts Sparse
	names  []uint64 // of the counts; 0 for one that is left out
}

func (g *Graph) cells(numbers []NumberColumn, keep func(feature string) bool) cells {
	c := cells{nodes: g.Nodes(), counts: g.Counts, names: make([]uint64, len(g.Counts.Names))}
	if g.Times != nil {
		c.dense = append(c.dense, func(node int) uint64 { return mix(hashText("") + math.Float64bits(g.Times[node]+0)) })
	}
	for _, column := range numbers {
		if !keep(column.Name) {
			continue
		}
		name := hashText(column.Name)
		c.dense = append(c.dense, func(node int) uint64 { return hashNumber(name, float32(column.Values[node])) })
	}
	categories := slices.DeleteFunc(slices.Clone(g.Categories), func(column CategoryColumn) bool { return !keep(column.Name) })
	for _, column := range slices.Concat(categories, g.Links, g.Keys) {
		levels := []uint64{0}
		for _, level := range column.Levels {
			levels = append(levels, hashText(PartOf(column.Name, level)))
		}
		c.dense = append(c.dense, func(node int) uint64 { return levels[column.Codes[node]+1] })
	}
	for column, name := range g.Counts.Names {
		if keep(name) {
			c.names[column] = hashText(name)
		}
	}
	return c
}

// each visits the cells of a row that are not blank.
func (c cells) each(node int, visit func(cell uint64)) {
	for _, column := range c.dense {
		if cell := column(node); cell != 0 {
			visit(cell)
		}
	}
	if len(c.names) == 0 {
		return
	}
	for at := c.counts.Start[node]; at < c.counts.Start[node+1]; at++ {
		if name := c.names[c.counts.Column[at]]; name != 0 {
			visit(hashNumber(name, c.counts.Value[at]))
		}
	}
}

// fingerprints sums each row's cells, so that one of them can be taken out again.
func (c cells) fingerprints() []uint64 {
	sums := make([]uint64, c.nodes)
	for node := range sums {
		c.each(node, func(cell uint64) { sums[node] += cell })
	}
	return sums
}

// hashNumber works in single precision, which survives a change of file format.
func hashNumber(column uint64, value float32) uint64 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	return mix(column + uint64(math.Float32bits(value+0))) // adding 0 turns -0 into 0
}

func hashText(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return mix(hash.Sum64())
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
