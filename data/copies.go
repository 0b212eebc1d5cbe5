package data

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/ballast-ml/ballast/data/internal/bucket"
)

// Copies finds the rows that stand in the data more than once under different ids, as after
// oversampling or a repeated export. It returns for each node the one that stands for its
// copies, which may be itself; or nil if there are no copies. A labelled node is preferred,
// and then one that has an edge.
//
// Rows are copies if they are equal in every feature, and chance does not explain that.
// Nodes with no features of their own are compared by the sums of their related rows. Among many graphs,
// only whole graphs are copies.
func (g *Graph) Copies() (originals []int32) {
	numbers := slices.Concat(g.Numbers, g.standIns())
	c := g.cells(numbers, func(string) bool { return true })
	rows := c.fingerprints()
	equal, distinct := equalRows(rows)
	sets := g.unexplained(c, rows, beyondChance(c, zerosOf(numbers), equal, distinct), distinct)
	if len(sets) == 0 {
		return nil
	}
	degrees := g.Degrees()
	if g.ExampleOf != nil {
		sets = g.copiedGraphs(rows, sets, degrees)
	} else {
		sets = append(sets, g.hiddenCopies(equal, sets, degrees)...)
	}
	if len(sets) == 0 {
		return nil
	}
	originals = allNodes(g.Nodes())
	for _, set := range sets {
		if g.ExampleOf == nil {
			g.sortByPreference(set, degrees)
		}
		for _, node := range set {
			originals[node] = set[0]
		}
	}
	return originals
}

// enoughSets are too many for a part of the table to pass for copies by luck.
const enoughSets = 20

// hiddenCopies finds the copies among rows that are also alike by chance. If most of a class
// is known to stand m times, so does the rest, and m of its equal rows make one set.
func (g *Graph) hiddenCopies(equal, known [][]int32, degrees []int32) (sets [][]int32) {
	type tally struct{ nodes, inSets, sets int }
	classes, isKnown := make([]tally, len(g.Classes)), make([]bool, g.Nodes())
	for _, label := range g.Labels {
		if label != Unlabelled {
			classes[label].nodes++
		}
	}
	for _, set := range known {
		isKnown[set[0]] = true
		if class := g.commonestClass(set); class != Unlabelled {
			classes[class].inSets += len(set)
			classes[class].sets++
		}
	}
	for _, set := range equal {
		if isKnown[set[0]] {
			continue
		}
		slices.SortFunc(set, func(a, b int32) int { return cmp.Compare(g.Labels[a], g.Labels[b]) })
		for nodes := range bucket.Runs(set, func(a, b int32) bool { return g.Labels[a] == g.Labels[b] }) {
			label := g.Labels[nodes[0]]
			if label == Unlabelled || classes[label].sets < enoughSets || 2*classes[label].inSets < classes[label].nodes {
				continue
			}
			class := classes[label]
			g.sortByPreference(nodes, degrees)
			parts := make([][]int32, max(1, (len(nodes)*class.sets+class.inSets/2)/class.inSets))
			for at, node := range nodes {
				parts[at%len(parts)] = append(parts[at%len(parts)], node)
			}
			sets = append(sets, parts...)
		}
	}
	return sets
}

// unexplained keeps the sets that neither their labels nor columns that depend on each other
// tell against. A table may have both copies and rows that are alike by chance, such as those
// filled with defaults. So if the whole fails, the rows with a rare value are tried alone, and then each class.
func (g *Graph) unexplained(c cells, rows []uint64, sets [][]int32, distinct []int32) (kept [][]int32) {
	const outsize = 10 // times the median, for a set to be a row of defaults
	passes := func(sets [][]int32, distinct []int32) bool {
		return !g.labelsDiffer(sets) && !nearMissesExplain(c, rows, sets, distinct)
	}
	if len(sets) == 0 || passes(sets, distinct) {
		return sets
	}
	if len(sets) < enoughSets {
		return nil
	}
	sets = slices.SortedStableFunc(slices.Values(sets), func(a, b []int32) int { return len(a) - len(b) })
	median := len(sets[len(sets)/2])
	sets = slices.DeleteFunc(sets, func(set []int32) bool { return len(set) > outsize*median })
	rare := holdRareValues(c, distinct)
	kept = slices.DeleteFunc(slices.Clone(sets), func(set []int32) bool { return !rare[set[0]] })
	if len(kept) >= enoughSets && passes(kept, slices.DeleteFunc(slices.Clone(distinct), func(node int32) bool { return !rare[node] })) {
		return kept
	}
	kept = nil
	setsOf, rowsOf := make([][][]int32, len(g.Classes)), make([][]int32, len(g.Classes))
	classOf := slices.Clone(g.Labels)
	for _, set := range sets {
		if class := g.commonestClass(set); class != Unlabelled {
			setsOf[class], classOf[set[0]] = append(setsOf[class], set), class
		}
	}
	for _, node := range distinct {
		if class := classOf[node]; class != Unlabelled {
			rowsOf[class] = append(rowsOf[class], node)
		}
	}
	for class, sets := range setsOf {
		if len(sets) >= max(enoughSets, len(rowsOf[class])/2) && passes(sets, rowsOf[class]) {
			kept = append(kept, sets...)
		}
	}
	return kept
}

// holdRareValues marks the distinct rows that share some value with few others.
func holdRareValues(c cells, distinct []int32) []bool {
	few := max(5, len(distinct)/1000)
	rare, counts := make([]bool, c.nodes), map[uint64]int{}
	for _, column := range c.dense {
		clear(counts)
		for _, node := range distinct {
			counts[column(int(node))]++
		}
		for _, node := range distinct {
			rare[node] = rare[node] || counts[column(int(node))] <= few
		}
	}
	return rare
}

// commonestClass returns the class that most of some nodes have, or Unlabelled.
func (g *Graph) commonestClass(nodes []int32) int32 {
	counts := map[int32]int{}
	for _, node := range nodes {
		label := g.Labels[node]
		if counts[label]++; 2*counts[label] > len(nodes) {
			return label
		}
	}
	return Unlabelled
}

// zerosOf returns the cells that hold 0 in a column which is no flag. Like a blank, such a
// cell says nothing of a row: idle accounts have 0 in every column.
func zerosOf(numbers []NumberColumn) map[uint64]bool {
	zeros := map[uint64]bool{}
	for _, column := range numbers {
		if slices.ContainsFunc(column.Values, func(value float64) bool { return value != 0 && value != 1 && !math.IsNaN(value) }) {
			zeros[hashNumber(hashText(column.Name), 0)] = true
		}
	}
	return zeros
}

func allNodes(count int) []int32 {
	nodes := make([]int32, count)
	for node := range nodes {
		nodes[node] = int32(node)
	}
	return nodes
}

// sortByPreference puts labelled nodes first, then those with an edge, and otherwise goes by the hash of the id.
func (g *Graph) sortByPreference(nodes, degrees []int32) {
	slices.SortFunc(nodes, func(a, b int32) int {
		return cmp.Or(cmp.Compare(min(g.Labels[b], 0), min(g.Labels[a], 0)), cmp.Compare(min(degrees[b], 1), min(degrees[a], 1)),
			cmp.Compare(HashID(g.IDs[a]), HashID(g.IDs[b])))
	})
}

// equalRows returns the sets of two or more nodes with one fingerprint, and a node for every fingerprint.
func equalRows(rows []uint64) (sets [][]int32, distinct []int32) {
	nodes := allNodes(len(rows))
	slices.SortFunc(nodes, func(a, b int32) int { return cmp.Or(cmp.Compare(rows[a], rows[b]), int(a-b)) })
	for set := range bucket.Runs(nodes, func(a, b int32) bool { return rows[a] == rows[b] }) {
		distinct = append(distinct, set[0])
		if len(set) > 1 {
			sets = append(sets, set)
		}
	}
	return sets, distinct
}

// beyondChance keeps the sets that independent columns would hardly give. Among n distinct
// rows, one whose values have the shares p_c expects lambda = n Π p_c twins, and has k of them
// with a chance of at most lambda^k. The sets are chosen by the rule of Benjamini and Hochberg.
func beyondChance(c cells, zeros map[uint64]bool, sets [][]int32, distinct []int32) [][]int32 {
	const mostTwins, falseDiscoveries, falseAlarms = 0.1, 0.1, 1e-4
	if len(sets) == 0 {
		return nil
	}
	counts := map[uint64]int{}
	for _, set := range sets {
		c.each(int(set[0]), func(cell uint64) { counts[cell] = 0 })
	}
	for _, node := range distinct {
		c.each(int(node), func(cell uint64) {
			if count, wanted := counts[cell]; wanted {
				counts[cell] = count + 1
			}
		})
	}
	n := float64(len(distinct))
	expected := map[int32]float64{} // by a set's first node: how many sets as unlikely would arise by chance
	for _, set := range sets {
		twins := n
		c.each(int(set[0]), func(cell uint64) {
			if !zeros[cell] {
				twins *= float64(counts[cell]) / n
			}
		})
		expected[set[0]] = math.Inf(1)
		if twins < mostTwins {
			expected[set[0]] = n * math.Pow(twins, float64(len(set)-1))
		}
	}
	slices.SortStableFunc(sets, func(a, b []int32) int { return cmp.Compare(expected[a[0]], expected[b[0]]) })
	for found := len(sets); found > 0; found-- {
		byChance := expected[sets[found-1][0]]
		if byChance <= falseDiscoveries*float64(found) && mathext.GammaIncReg(float64(found), byChance) < falseAlarms { // a Poisson tail
			return sets[:found]
		}
	}
	return nil
}

// labelsDiffer reports whether equal rows differ in class a quarter as often as any two
// rows do, or more. Copies would not.
func (g *Graph) labelsDiffer(sets [][]int32) bool {
	sizes, all := make([]float64, len(g.Classes)), 0.0
	for _, label := range g.Labels {
		if label != Unlabelled {
			sizes[label]++
			all++
		}
	}
	var differing, byChance float64
	for _, set := range sets {
		labelled := slices.DeleteFunc(slices.Clone(set), func(node int32) bool { return g.Labels[node] == Unlabelled })
		for at := 1; at < len(labelled); at++ {
			first := g.Labels[labelled[0]]
			byChance += 1 - sizes[first]/all
			if g.Labels[labelled[at]] != first {
				differing++
			}
		}
	}
	return differing > byChance/4
}

// nearMissesExplain allows for columns that depend on each other, as a town and its postcode do.
// Where rows are equal by chance, many more are equal in all but one column. Each such pair
// stands for q / (1 - q) equal pairs, if two rows agree in that column with the chance q.
func nearMissesExplain(c cells, rows []uint64, sets [][]int32, distinct []int32) bool {
	const margin = 3
	rest, values := make([]uint64, len(distinct)), make([]uint64, len(distinct))
	allPairs := float64(len(distinct)) * float64(len(distinct)-1) / 2
	for _, column := range c.dense {
		for at, node := range distinct {
			values[at] = column(int(node))
			rest[at] = rows[node] - values[at]
		}
		agreeing := equalPairs(values)
		if agreeing < allPairs && margin*equalPairs(rest)*agreeing/(allPairs-agreeing) > float64(len(sets)) {
			return true
		}
	}
	return false
}

// equalPairs counts the pairs of equal values, and sorts them.
func equalPairs(values []uint64) (pairs float64) {
	slices.Sort(values)
	run := 0.0
	for at := 1; at < len(values); at++ {
		run++
		if values[at] != values[at-1] {
			run = 0
		}
		pairs += run
	}
	return pairs
}

// copiedGraphs matches, node by node, the graphs that have the same rows and hold a copy.
// Each set begins with a node of the same graph as its fellows' sets do.
func (g *Graph) copiedGraphs(rows []uint64, copies [][]int32, degrees []int32) (sets [][]int32) {
	sums, holdsCopy := make([]uint64, len(g.Examples)), make([]bool, len(g.Examples))
	members := make([][]int32, len(g.Examples))
	for node, example := range g.ExampleOf {
		sums[example] += mix(rows[node] + 1)
		members[example] = append(members[example], int32(node))
	}
	for _, node := range slices.Concat(copies...) {
		holdsCopy[g.ExampleOf[node]] = true
	}
	equal, _ := equalRows(sums)
	for _, examples := range equal {
		if !holdsCopy[examples[0]] {
			continue
		}
		var leaders []int32
		for _, example := range examples {
			g.sortByPreference(members[example], degrees)
			leaders = append(leaders, members[example][0])
			slices.SortStableFunc(members[example], func(a, b int32) int { return cmp.Compare(rows[a], rows[b]) })
		}
		g.sortByPreference(leaders, degrees)
		for place := range members[examples[0]] {
			var set []int32
			for _, leader := range leaders {
				set = append(set, members[g.ExampleOf[leader]][place])
			}
			sets = append(sets, set)
		}
	}
	return sets
}
