package boost

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func eachKernel(t *testing.T, run func(t *testing.T)) {
	for _, name := range []string{"vector", "portable"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("BALLAST_KERNEL", name)
			run(t)
		})
	}
}

// pathOf returns the nodes that a row visits.
func pathOf(tree Tree, row []uint8) []int {
	path := []int{0}
	for node := tree.Nodes[0]; node.Left != 0; node = tree.Nodes[path[len(path)-1]] {
		path = append(path, node.child(row))
	}
	return path
}

// randomTree is any that passes the check, so two nodes may share their children.
func randomTree(random *rand.Rand, nodes, columns, classes int) Tree {
	tree := Tree{Nodes: make([]Node, nodes)}
	for at := range nodes - 2 {
		if columns > 0 && random.IntN(30) > 0 {
			left := at + 1 + random.IntN(min(nodes-2-at, 1+nodes/2))
			tree.Nodes[at] = Node{Column: int32(random.IntN(columns)), Left: uint16(left), Bin: uint8(random.IntN(256))}
		}
	}
	for range nodes * classes {
		tree.Values = append(tree.Values, float32(random.NormFloat64()))
	}
	return tree
}

func TestScoresHaveTheBitsOfAWalkDownEachTree(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 5))
		for columns := range 40 {
			const all = 50
			classes, table := 1+random.IntN(20), Table{columns, make([]uint8, all*columns)}
			for at := range table.Bins {
				table.Bins[at] = uint8(random.IntN(256))
			}
			booster := Booster{Base: randomTree(random, 1, 0, classes).Values}
			for _, nodes := range []int{1, 3, 63, 255, 256, 257, 600} {
				booster.Trees = append(booster.Trees, randomTree(random, nodes, columns, classes))
			}
			if err := booster.Check(columns, classes); err != nil {
				t.Fatal(err)
			}
			rows := make([]int32, (columns+1)*37%296)
			want := randomTree(random, len(rows), 0, classes).Values
			got := slices.Clone(want)
			for nth := range rows {
				rows[nth] = int32(random.IntN(all))
				for class, base := range booster.Base {
					want[nth*classes+class] += base
					for _, tree := range booster.Trees {
						want[nth*classes+class] += tree.Values[slices.Max(pathOf(tree, table.Row(int(rows[nth]))))*classes+class]
					}
				}
			}
			booster.Add(got, table, rows)
			if !slices.Equal(got, want) {
				t.Fatalf("the scores differ for %d rows, %d columns and %d classes", len(rows), columns, classes)
			}
		}
	})
}

// newton sums, for some rows, the gradient and the curvature of each class at a booster's base.
func newton(s Sample, base []float32, rows []int32) (gradient, curvature []float64) {
	gradient, curvature = make([]float64, s.Classes), make([]float64, s.Classes)
	for _, row := range rows {
		gradient[s.Labels[row]]++
	}
	for class, p := range AppendSoftmax(nil, base) {
		gradient[class] -= float64(len(rows)) * float64(p)
		curvature[class] = float64(len(rows)) * float64(p*(1-p))
	}
	return gradient, curvature
}

// firstTree grows on every row outside fold 1, and returns the rows that reach each node.
func firstTree(s Sample, settings Settings) (base []float32, tree Tree, reached [][]int32) {
	settings.RowShare, settings.ColumnShare = 1, 1
	f := newFold(newLayout(s, 0), 1, s.Classes, settings)
	tree = f.grow(f.scores)
	reached = make([][]int32, len(tree.Nodes))
	for _, row := range s.Rows {
		if s.FoldOf[row] == 1 {
			continue
		}
		for _, node := range pathOf(tree, s.Row(int(row))) {
			reached[node] = append(reached[node], row)
		}
	}
	return f.booster.Base, tree, reached
}

func TestLeavesTakeANewtonStepOnEnoughRows(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for _, classes := range []int{2, 3, 8, 19} {
			s, settings := additive(900, 21, classes), Defaults(classes)
			base, tree, reached := firstTree(s, settings)
			if len(tree.Nodes) < 15 {
				t.Errorf("%d classes: the tree has only %d nodes", classes, len(tree.Nodes))
			}
			for at, node := range tree.Nodes {
				if len(reached[at]) < settings.LeafRows {
					t.Errorf("%d classes: node %d has %d rows", classes, at, len(reached[at]))
				}
				gradient, curvature := newton(s, base, reached[at])
				for class, got := range tree.Values[at*classes:][:classes] {
					want := settings.Rate * gradient[class] / (curvature[class] + ridge)
					if node.Left == 0 && math.Abs(float64(got)-want) > 1e-5 {
						t.Errorf("%d classes: leaf %d gives class %d the score %g, not %g", classes, at, class, got, want)
					}
				}
			}
		}
	})
}

func TestHistogramsFindTheBestSplitOfEveryNode(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for _, classes := range []int{2, 3} {
			s, settings := additive(700, 6, classes), Settings{Depth: 4, LeafRows: 10, Rate: 1, EveryBin: true}
			base, tree, reached := firstTree(s, settings)
			gainOf := func(rows []int32, column int, bin uint8) (gain float64) {
				var sides [2][]int32
				for _, row := range rows {
					side := above(s.Row(int(row))[column], bin)
					sides[side] = append(sides[side], row)
				}
				for _, side := range sides {
					if len(side) < settings.LeafRows {
						return 0
					}
					gradient, curvature := newton(s, base, side)
					squares, total := 0.0, 0.0
					for class := range classes {
						squares += gradient[class] * gradient[class]
						total += curvature[class] / 2
					}
					gain += squares / (total + ridge)
				}
				return gain
			}
			if len(tree.Nodes) < 15 {
				t.Errorf("%d classes: the tree has only %d nodes", classes, len(tree.Nodes))
			}
			for at, node := range tree.Nodes {
				if node.Left == 0 {
					continue
				}
				best := 0.0
				for candidate := range s.Columns * mostBins {
					best = max(best, gainOf(reached[at], candidate/mostBins, uint8(candidate%mostBins)))
				}
				if got := gainOf(reached[at], int(node.Column), node.Bin); got < best*(1-1e-4) {
					t.Errorf("%d classes: node %d gains %g, and could gain %g", classes, at, got, best)
				}
			}
		}
	})
}

func TestADrawTakesItsShareOfTheFittedRows(t *testing.T) {
	for rows, want := range map[int]float64{5000: 0.7 * 4000, 150_000: 30_000} {
		f := newFold(newLayout(additive(rows, 3, 2), 0), 2, 2, Defaults(2))
		f.grow(f.scores)
		if got := float64(len(f.rows)); math.Abs(got/want-1) > 0.12 {
			t.Errorf("of %d rows it takes %g, not about %g", rows, got, want)
		}
	}
}

func TestTinySamplesAreFitted(t *testing.T) {
	for _, columns := range []int{0, 1} {
		for _, rows := range []int{1, 4, 60} {
			s := additive(rows, 1, 2)
			s.Columns = columns
			boosters, loss := crossFit(t, s, Defaults(2), nil)
			if err := boosters[0].Check(columns, 2); err != nil || !(loss > 0 && loss < 2) {
				t.Errorf("%d rows of %d columns give a loss of %g, and %v", rows, columns, loss, err)
			}
		}
	}
}

func TestSortValuesAgreesWithSort(t *testing.T) {
	random, infinite := rand.New(rand.NewPCG(6, 6)), float32(math.Inf(1))
	kinds := []func() float32{
		func() float32 { return float32(random.NormFloat64() * math.Exp(30*random.NormFloat64())) },
		func() float32 { return float32(random.IntN(5)) },
		func() float32 { return []float32{-infinite, infinite, 0, -1e-44, 1e-44}[random.IntN(5)] },
	}
	for size := range 90 {
		values := make([]float32, size*size/10)
		for at := range values {
			values[at] = kinds[size%len(kinds)]()
		}
		want := slices.Sorted(slices.Values(values))
		sortValues(values)
		if !slices.Equal(values, want) {
			t.Fatalf("the order is %v", values)
		}
	}
}

func TestABinnerSetsOnlyItsRowsAndColumn(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		const rows, from, to = 400, 7, 390
		cuts, value := Cuts{-0.5, 0, 0.9}, func(row int) float32 { return float32(math.Log(2 * math.Sin(float64(row)))) }
		got, want := Table{3, make([]uint8, 3*rows)}, Table{3, make([]uint8, 3*rows)}
		NewBinner().SetColumn(got, 1, cuts, from, to, value)
		for row := from; row < to; row++ {
			want.Row(row)[1] = cuts.Bin(value(row))
		}
		if !slices.Equal(got.Bins, want.Bins) {
			t.Errorf("the bins are %v, not %v", got.Bins, want.Bins)
		}
	})
}
