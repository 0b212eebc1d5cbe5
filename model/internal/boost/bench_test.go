package boost

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// additive labels a row by the largest of some noisy sums of four columns.
func additive(rows, columns, classes int) Sample {
	random := rand.New(rand.NewPCG(3, 3))
	s := Sample{Table: Table{columns, make([]uint8, rows*columns)}, Classes: classes, Folds: 5}
	for at := range s.Bins {
		s.Bins[at] = uint8(1 + random.IntN(mostBins))
	}
	for row := range rows {
		label, largest := 0, 0
		for class := range classes {
			total := random.IntN(20)
			for term := range 4 {
				total += int(s.Row(row)[(4*class+term)%columns])
			}
			if total > largest {
				label, largest = class, total
			}
		}
		s.Rows = append(s.Rows, int32(row))
		s.Labels = append(s.Labels, int32(label))
		s.FoldOf = append(s.FoldOf, int32(row%s.Folds))
	}
	return s
}

// eachShape runs a benchmark on samples like those of scores, and on one like that of learned messages.
func eachShape(b *testing.B, run func(b *testing.B, s Sample, settings Settings)) {
	for _, shape := range [][3]int{{6000, 80, 2}, {6000, 200, 10}, {600, 200, 10}, {100_000, 100, 4}} {
		b.Run(fmt.Sprintf("rows=%d,columns=%d,classes=%d", shape[0], shape[1], shape[2]), func(b *testing.B) {
			settings := Defaults(shape[2])
			settings.Rounds = 20
			run(b, additive(shape[0], shape[1], shape[2]), settings)
		})
	}
	b.Run("histograms", func(b *testing.B) {
		run(b, additive(20_000, 13, 2), Settings{Depth: 7, LeafRows: 20, RowShare: 0.7, ColumnShare: 1, Rate: 0.3, Rounds: 10, EveryBin: true})
	})
}

func BenchmarkGrow(b *testing.B) {
	eachShape(b, func(b *testing.B, s Sample, settings Settings) {
		var loss float64
		for b.Loop() {
			_, loss = crossFit(b, s, settings, nil)
		}
		b.ReportMetric(loss, "loss")
	})
}

// BenchmarkScore scores 256 rows at a time, with a hundred trees.
func BenchmarkScore(b *testing.B) {
	eachShape(b, func(b *testing.B, s Sample, settings Settings) {
		const rows, trees = 256, 100
		settings.Rounds = 4
		boosters, _ := crossFit(b, s, settings, nil)
		booster := Booster{Base: boosters[0].Base}
		for at := range trees {
			grown := boosters[at%s.Folds].Trees
			booster.Trees = append(booster.Trees, grown[at%len(grown)])
		}
		scores := make([]float32, rows*s.Classes)
		for b.Loop() {
			clear(scores)
			booster.Add(scores, s.Table, s.Rows[:rows])
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows*trees), "ns/row/tree")
	})
}

func BenchmarkNewCuts(b *testing.B) {
	random, values := rand.New(rand.NewPCG(4, 4)), make([]float32, 10_000)
	for at := range values {
		values[at] = float32(random.NormFloat64())
	}
	spare := make([]float32, len(values))
	for b.Loop() {
		copy(spare, values)
		NewCuts(spare)
	}
}

func BenchmarkBin(b *testing.B) {
	random, values := rand.New(rand.NewPCG(4, 4)), make([]float32, 1024)
	for at := range values {
		values[at] = float32(random.NormFloat64())
	}
	cuts, table := NewCuts(slices.Clone(values)), Table{1, make([]uint8, len(values))}
	b.Run("singly", func(b *testing.B) {
		for b.Loop() {
			for row, value := range values {
				table.Bins[row] = cuts.Bin(value)
			}
		}
	})
	b.Run("together", func(b *testing.B) {
		binner := NewBinner()
		for b.Loop() {
			binner.SetColumn(table, 0, cuts, 0, len(values), func(row int) float32 { return values[row] })
		}
	})
}
