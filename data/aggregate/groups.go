package aggregate

import (
	"iter"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data/internal/bucket"
)

// Category is a column of levels, with a code for each node. A code of -1 is a blank.
type Category struct {
	Name   string
	Levels int
	Codes  []int32
}

// groupMaker makes the aggregates of one link. Each takes a pass or two over the
// groups. A node with no value in the link gets blanks.
type groupMaker struct {
	*Maker
	link   string
	groups [][]int32
}

// AddGroups describes each node by the earlier nodes of its group or, without times, by the other nodes.
// Each group lists its nodes in the order of their times.
func (m *Maker) AddGroups(link string, groups [][]int32, numbers []Numbers, categories []Category) {
	s := groupMaker{m, link, groups}
	s.addSizes()
	for _, column := range numbers {
		s.addNumber(column)
	}
	for _, column := range categories {
		s.addCategory(column)
	}
}

// TimeSlices yields a group's nodes, those of one time together.
func TimeSlices(group []int32, times []float64) iter.Seq[[]int32] {
	return bucket.Runs(group, func(a, b int32) bool { return times == nil || times[a] == times[b] })
}

func (s groupMaker) add(op Op, column string) output {
	return s.column(Spec{Over: Group, Key: s.link, Op: op, Column: column}, math.NaN())
}

// addSizes adds how many rows a node's group has, and how closely they follow each other.
func (s groupMaker) addSizes() {
	if s.Times == nil {
		others := s.add(OtherRows, "")
		for _, group := range s.groups {
			for _, node := range group {
				others.set(node, float64(len(group)-1))
			}
		}
		return
	}
	earlier, sinceFirst := s.add(EarlierRows, ""), s.add(SinceFirst, "")
	// Counting rows back, not hours, suits any unit of time and any pace.
	sinceLast := map[int]output{1: s.add(SinceLast, ""), 3: s.add(SinceThirdLast, ""), 10: s.add(SinceTenthLast, "")}
	for back, since := range sinceLast {
		s.eachWithEarlier(func(node int32, before []int32) {
			if len(before) >= back {
				since.set(node, s.Times[node]-s.Times[before[len(before)-back]])
			}
		})
	}
	s.eachWithEarlier(func(node int32, before []int32) {
		earlier.set(node, float64(len(before)))
		if len(before) > 0 {
			sinceFirst.set(node, s.Times[node]-s.Times[before[0]])
		}
	})
}

// eachWithEarlier visits each node with the earlier nodes of its group.
func (s groupMaker) eachWithEarlier(visit func(node int32, before []int32)) {
	for _, group := range s.groups {
		passed := 0
		for slice := range TimeSlices(group, s.Times) {
			for _, node := range slice {
				visit(node, group[:passed])
			}
			passed += len(slice)
		}
	}
}

// runningMean is Welford's mean and sum of squared deviations.
type runningMean struct{ n, mean, squares float64 }

func (r *runningMean) add(value float64) {
	if !math.IsNaN(value) {
		r.n++
		step := value - r.mean
		r.mean += step / r.n
		r.squares += float64(step * (value - r.mean)) // the conversion forbids a fused multiply-add
	}
}

// addNumber compares a node's number with those of its group.
func (s groupMaker) addNumber(column Numbers) {
	if s.Times == nil {
		s.addMeanOfOthers(column)
		return
	}
	mean, deviation := s.add(MeanEarlier, column.Name), s.add(DeviationEarlier, column.Name)
	fromMean, fromLast := s.add(LessMean, column.Name), s.add(LessLast, column.Name)
	if !anyWanted(mean, deviation, fromMean, fromLast) {
		return
	}
	for _, group := range s.groups {
		var all, last runningMean // the last is of the latest time that had a value
		for slice := range TimeSlices(group, s.Times) {
			before := all
			var now runningMean
			for _, node := range slice {
				value := column.Values[node]
				if before.n > 0 {
					mean.set(node, before.mean)
					fromMean.set(node, value-before.mean)
					fromLast.set(node, value-last.mean)
				}
				if before.n > 1 {
					deviation.set(node, math.Sqrt(before.squares/before.n))
				}
				all.add(value)
				now.add(value)
			}
			if now.n > 0 {
				last = now
			}
		}
	}
}

// addMeanOfOthers adds the sums before and after a node. Taking its own value
// from the whole sum would lose the others beside an outlier.
func (s groupMaker) addMeanOfOthers(column Numbers) {
	mean, fromMean := s.add(MeanOfOthers, column.Name), s.add(LessMean, column.Name)
	if !anyWanted(mean, fromMean) {
		return
	}
	type tally struct{ n, sum float64 }
	with := func(t tally, node int32) tally {
		if math.IsNaN(column.Values[node]) {
			return t
		}
		return tally{t.n + 1, t.sum + column.Values[node]}
	}
	var before []tally
	for _, group := range s.groups {
		before = append(before[:0], tally{})
		for i, node := range group {
			before = append(before, with(before[i], node))
		}
		var after tally
		for i, node := range slices.Backward(group) {
			others := (before[i].sum + after.sum) / (before[i].n + after.n) // NaN if there are none
			mean.set(node, others)
			fromMean.set(node, column.Values[node]-others)
			after = with(after, node)
		}
	}
}

// addCategory adds how many different values the rest of a node's group has in
// a column, and what share of it has the node's own: 0 for a pair never seen.
func (s groupMaker) addCategory(column Category) {
	variety, share := s.add(Distinct, column.Name), s.add(ShareSame, column.Name)
	var since output
	if s.Times != nil {
		since = s.add(SinceSame, column.Name)
	}
	if !anyWanted(variety, share, since) {
		return
	}
	seen := levelCounts{counts: make([]int32, column.Levels)}
	lastSeen := make([]float64, column.Levels)
	describe := func(node int32) {
		level := column.Codes[node]
		variety.set(node, float64(seen.different))
		if level >= 0 && seen.total > 0 {
			share.set(node, float64(seen.counts[level])/float64(seen.total))
		}
		if level >= 0 && seen.counts[level] > 0 && s.Times != nil {
			since.set(node, s.Times[node]-lastSeen[level])
		}
	}
	for _, group := range s.groups {
		if s.Times == nil {
			seen.add(column, group, 1)
			for i, node := range group {
				seen.add(column, group[i:i+1], -1)
				describe(node)
				seen.add(column, group[i:i+1], 1)
			}
		} else {
			for slice := range TimeSlices(group, s.Times) {
				for _, node := range slice {
					describe(node)
				}
				seen.add(column, slice, 1)
				for _, node := range slice {
					if level := column.Codes[node]; level >= 0 {
						lastSeen[level] = s.Times[node]
					}
				}
			}
		}
		seen.add(column, group, -1)
	}
}

// levelCounts counts some nodes by their level in a column.
type levelCounts struct {
	counts           []int32
	total, different int32
}

// add counts the nodes in, for a step of 1, or out, for -1.
func (c *levelCounts) add(column Category, nodes []int32, step int32) {
	for _, node := range nodes {
		level := column.Codes[node]
		if level < 0 {
			continue
		}
		c.different -= min(c.counts[level], 1)
		c.counts[level] += step
		c.different += min(c.counts[level], 1)
		c.total += step
	}
}
