package data

import (
	"iter"
	"math"
	"slices"
)

// recentRows is how many of a group's last rows count as recent. Counting rows,
// not hours, suits any unit of time and any pace.
const recentRows = 10

// grouping makes the aggregates of one link. Each takes a pass or two over the
// groups. A node with no value in the link gets blanks.
type grouping struct {
	aggregator
	name   string
	groups [][]int32 // the nodes of each, by time and then by the hash of the id
}

// runs yields the stretches of nodes that belong with their first.
func runs(nodes []int32, together func(a, b int32) bool) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for start, end := 0, 0; start < len(nodes); start = end {
			for end < len(nodes) && together(nodes[start], nodes[end]) {
				end++
			}
			if !yield(nodes[start:end]) {
				return
			}
		}
	}
}

// moments yields a group's nodes, those of one time together.
func (s grouping) moments(group []int32) iter.Seq[[]int32] {
	return runs(group, func(a, b int32) bool { return s.Times[a] == s.Times[b] })
}

func (s grouping) fact(name string) aggregate { return s.column(s.name, name, math.NaN()) }

// addSizes adds how many rows a node's group has, and how closely they follow each other.
func (s grouping) addSizes() {
	if s.Times == nil {
		others := s.fact("other rows")
		for _, group := range s.groups {
			for _, node := range group {
				others.set(node, float64(len(group)-1))
			}
		}
		return
	}
	earlier, sinceFirst := s.fact("earlier rows"), s.fact("time since the first")
	sinceLast := map[int]aggregate{
		1: s.fact("time since the last"), linkedRows: s.fact("time since the third last"), recentRows: s.fact("time since the tenth last"),
	}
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
func (s grouping) eachWithEarlier(visit func(node int32, before []int32)) {
	for _, group := range s.groups {
		passed := 0
		for moment := range s.moments(group) {
			for _, node := range moment {
				visit(node, group[:passed])
			}
			passed += len(moment)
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
func (s grouping) addNumber(column NumberColumn) {
	if s.Times == nil {
		s.addMeanOfOthers(column)
		return
	}
	mean, deviation := s.fact("mean earlier "+column.Name), s.fact("deviation of earlier "+column.Name)
	fromMean, fromLast := s.fact(column.Name+" less the mean"), s.fact(column.Name+" less the last")
	if !anyWanted(mean, deviation, fromMean, fromLast) {
		return
	}
	for _, group := range s.groups {
		var all, last runningMean // the last is of the latest time that had a value
		for moment := range s.moments(group) {
			before := all
			var now runningMean
			for _, node := range moment {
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
func (s grouping) addMeanOfOthers(column NumberColumn) {
	mean, fromMean := s.fact("mean "+column.Name+" of the others"), s.fact(column.Name+" less the mean")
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
func (s grouping) addCategory(column CategoryColumn) {
	variety, share := s.fact("different values of "+column.Name), s.fact("share with the same "+column.Name)
	var since aggregate
	if s.Times != nil {
		since = s.fact("time since the same " + column.Name)
	}
	if !anyWanted(variety, share, since) {
		return
	}
	seen := levelCounts{counts: make([]int32, len(column.Levels))}
	lastSeen := make([]float64, len(column.Levels))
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
			for moment := range s.moments(group) {
				for _, node := range moment {
					describe(node)
				}
				seen.add(column, moment, 1)
				for _, node := range moment {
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
func (c *levelCounts) add(column CategoryColumn, nodes []int32, step int32) {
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
