package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

// compareOnTables gives LightGBM the columns that Ballast's trees read, and no neighbours.
func compareOnTables(command, python string) {
	lab.Head("task", "Ballast", "time", "LightGBM", "time")
	for _, task := range lab.Tables() {
		own := overSeeds(func(seed int) result {
			r, _ := ballast(command, task, fmt.Sprint("--seed=", seed))
			return r
		})
		peer := []string{"", ""}
		if python != "" {
			g, columns := task.Read(), "own"
			if g.Times == nil {
				columns = "codes"
			}
			peer = overSeeds(func(seed int) result { return lightGBM(python, g, columns, seed) })
		}
		lab.Row(slices.Concat([]string{task.Name}, own, peer)...)
	}
}

// overSeeds returns two cells: the mean score with the least and the greatest, and the mean time.
func overSeeds(run func(seed int) result) []string {
	const seeds = 3
	var scores, seconds []float64
	for seed := range seeds {
		r := run(seed)
		scores = append(scores, 100*r.Score)
		seconds = append(seconds, r.Seconds)
	}
	score := fmt.Sprintf("%.1f (%.1f to %.1f)", stat.Mean(scores, nil), slices.Min(scores), slices.Max(scores))
	return []string{score, fmt.Sprintf("%.1f s", stat.Mean(seconds, nil))}
}
