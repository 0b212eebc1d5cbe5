// Package boost is gradient-boosted trees for the softmax loss, with cross-fitting.
//
// Each round grows one tree, whose leaves hold a score for every class. Splits are
// extremely randomised, as in Geurts, Ernst and Wehenkel (2006). With many classes
// they are chosen on a random sketch of the gradient, as in Iosipoi and Vakhrushev
// (2022). No result depends on the number of workers.
package boost

import "errors"

// Tree lists its nodes with each parent before its children.
type Tree struct {
	Nodes []Node

	// Values has a score for each node and class. An inner node's is the mean over
	// the rows that reached it, and serves only to explain.
	Values []float32
}

// Node sends a row to Left if its bin in the column is at most Bin, and otherwise
// to Left + 1. A leaf has a Left of 0.
type Node struct {
	Column int32
	Left   uint16
	Bin    uint8
}

func (n Node) child(row []uint8) int {
	return int(n.Left) + above(row[n.Column], n.Bin)
}

// fits reports whether an inner node, at its place in a tree, names later nodes and a column that exist.
func (n Node) fits(at, nodes, columns int) bool {
	return int(n.Left) > at && int(n.Left)+1 < nodes && n.Column >= 0 && int(n.Column) < columns
}

// above is 1 if a > b and otherwise 0, without a branch that could not be predicted.
func above(a, b uint8) int { return int((uint32(b) - uint32(a)) >> 31) }

// Booster scores a row by Base plus a leaf of each tree.
type Booster struct {
	Base  []float32 // by class
	Trees []Tree
}

// Explain splits <direction, a row's scores> exactly, by Saabas's method: each
// step down a tree is credited to its column. It adds those shares to byColumn,
// and returns the rest, which is the same for every row.
func (b *Booster) Explain(byColumn []float64, row []uint8, direction []float64) (rest float64) {
	along := func(values []float32) (total float64) {
		for class, weight := range direction {
			total += weight * float64(values[class])
		}
		return total
	}
	rest = along(b.Base)
	for _, t := range b.Trees {
		value := along(t.Values)
		rest += value
		for node := t.Nodes[0]; node.Left != 0; {
			child := node.child(row)
			next := along(t.Values[child*len(direction):])
			byColumn[node.Column] += next - value
			node, value = t.Nodes[child], next
		}
	}
	return rest
}

// Check reports whether the booster can score rows of so many columns.
func (b *Booster) Check(columns, classes int) error {
	const largest = 1e3
	moderate := func(values []float32) bool {
		for _, value := range values {
			if !(value >= -largest && value <= largest) {
				return false
			}
		}
		return true
	}
	if len(b.Base) != classes || !moderate(b.Base) {
		return errors.New("a booster needs a moderate base score for each class")
	}
	for _, t := range b.Trees {
		if len(t.Nodes) == 0 || len(t.Values) != len(t.Nodes)*classes || !moderate(t.Values) {
			return errors.New("a tree needs a moderate score for each node and class")
		}
		for at, node := range t.Nodes {
			if node.Left != 0 && !node.fits(at, len(t.Nodes), columns) {
				return errors.New("a tree's split names a node or a column that it lacks")
			}
		}
	}
	return nil
}
