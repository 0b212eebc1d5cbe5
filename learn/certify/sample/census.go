package sample

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

const (
	// falseAlarms is the most often that a census refuses a uniform sample.
	falseAlarms = 0.001

	mostLevels = 20 // of a column, that each make a group
)

// census counts a sample within groups of a population, whose units are nodes or graphs.
// No group may depend on which units were sampled.
type census struct {
	units   []int32
	sampled []bool // by unit
	sample  int
	absent  int  // further units, none of them sampled, that may have been in any group
	partial bool // the units are themselves a uniform sample

	names  []string // each follows the words "the nodes"
	groups []bound.Group
}

func newCensus(all int, sampled []int32, rest ...[]int32) *census {
	c := &census{units: slices.Concat(append(rest, sampled)...), sampled: make([]bool, all), sample: len(sampled)}
	slices.Sort(c.units)
	for _, unit := range sampled {
		c.sampled[unit] = true
	}
	return c
}

// tally counts some units by their codes, from 0. A negative code is not counted.
func (c *census) tally(units []int32, codes int, codeOf func(unit int32) int) []bound.Group {
	groups := make([]bound.Group, codes)
	for _, unit := range units {
		code := codeOf(unit)
		if code < 0 {
			continue
		}
		groups[code].Size++
		if c.sampled[unit] {
			groups[code].Sampled++
		}
	}
	return groups
}

// add makes one group of some parts.
func (c *census) add(name string, parts ...bound.Group) {
	var whole bound.Group
	for _, part := range parts {
		whole.Size += part.Size
		whole.Sampled += part.Sampled
	}
	whole.Doubtful = c.absent
	if whole.Size > 0 && whole.Size < len(c.units) {
		c.names = append(c.names, name)
		c.groups = append(c.groups, whole)
	}
}

func (c *census) addWhere(name string, member func(unit int32) bool) {
	c.add(name, c.tally(c.units, 1, func(unit int32) int {
		if member(unit) {
			return 0
		}
		return -1
	})...)
}

// addLevels makes a group of each of the commonest levels.
func (c *census) addLevels(lead string, levels []string, codes []int32) {
	groups := c.tally(c.units, len(levels), func(unit int32) int { return int(codes[unit]) })
	order := make([]int, len(levels))
	for at := range order {
		order[at] = at
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(groups[b].Size, groups[a].Size) })
	for _, level := range order[:min(len(order), mostLevels)] {
		c.add(fmt.Sprintf("%s %q", lead, levels[level]), groups[level])
	}
}

// addNumbers makes groups by a quantity: where it is blank, its two halves, its lowest and
// highest tenths, and each of its values if it has few. Lead opens the name of each group.
func (c *census) addNumbers(lead, quantity string, units []int32, value func(unit int32) float64) {
	const enough = 2000 // units to find the cuts from
	var seen []float64
	for at := 0; at < len(units); at += 1 + len(units)/enough {
		if x := value(units[at]); !math.IsNaN(x) {
			seen = append(seen, x)
		}
	}
	slices.Sort(seen)
	var tenths []float64
	if len(seen) > 0 {
		tenths = []float64{seen[len(seen)/10], seen[len(seen)/2], seen[len(seen)*9/10]}
	}
	cuts := slices.Compact(seen)
	few := len(cuts) <= mostLevels
	if !few {
		cuts = slices.Compact(slices.Clone(tenths))
	}
	// The parts are: below the first cut, at it, between it and the next, and so on; then the blanks.
	blank := 2*len(cuts) + 1
	partOf := func(x float64) int {
		if math.IsNaN(x) {
			return blank
		}
		at, found := slices.BinarySearch(cuts, x)
		if found {
			return 2*at + 1
		}
		return 2 * at
	}
	parts := c.tally(units, blank+1, func(unit int32) int { return partOf(value(unit)) })
	c.add(lead+"whose "+quantity+" is blank", parts[blank])
	for at := 0; few && at < len(cuts); at++ {
		c.add(fmt.Sprintf("%swhose %s is %.6g", lead, quantity, cuts[at]), parts[2*at+1])
	}
	if len(cuts) > 2 || !few {
		c.add(lead+"in the lowest tenth by "+quantity, parts[:partOf(tenths[0])+1]...)
		c.add(lead+"in the lower half by "+quantity, parts[:partOf(tenths[1])]...)
		c.add(lead+"in the upper half by "+quantity, parts[partOf(tenths[1]):blank]...)
		c.add(lead+"in the highest tenth by "+quantity, parts[partOf(tenths[2]):blank]...)
	}
}

// addData makes the groups that follow from the graph alone.
func (c *census) addData(g *data.Graph) {
	if g.Times != nil {
		c.addNumbers("", "time", c.units, func(node int32) float64 { return g.Times[node] })
	}
	for _, column := range g.Numbers {
		c.addNumbers("", fmt.Sprintf("%q", column.Name), c.units, func(node int32) float64 { return column.Values[node] })
	}
	for _, column := range g.Categories {
		c.addWhere(fmt.Sprintf("whose %q is blank", column.Name), func(node int32) bool { return column.Codes[node] < 0 })
		c.addLevels(fmt.Sprintf("whose %q is", column.Name), column.Levels, column.Codes)
		if len(column.Levels) > mostLevels { // the levels are sorted, and may be dates or serial numbers
			c.addNumbers("", fmt.Sprintf("%q", column.Name), c.units, func(node int32) float64 { return float64(column.Codes[node]) })
		}
	}
	c.addCounts(g)
	degrees := g.Degrees()
	c.addWhere("with no edge", func(node int32) bool { return degrees[node] == 0 })
	c.addNumbers("", "number of edges", c.units, func(node int32) float64 { return float64(degrees[node]) })
	if g.ExampleOf != nil {
		c.addLevels("of the graph", g.Examples, g.ExampleOf)
	}
}

// addCounts makes a group of the nodes with no sparse feature, and one of those that
// have something in each column of text or of counts.
func (c *census) addCounts(g *data.Graph) {
	if g.Counts.Start == nil {
		return
	}
	row := func(node int32) []int32 { return g.Counts.Column[g.Counts.Start[node]:g.Counts.Start[node+1]] }
	c.addWhere("with no sparse feature", func(node int32) bool { return len(row(node)) == 0 })
	for _, column := range g.Reading.Text {
		isWord := make([]bool, len(g.Counts.Names))
		for at, name := range g.Counts.Names {
			isWord[at] = strings.HasPrefix(name, data.PartOf(column, ""))
		}
		c.addWhere(fmt.Sprintf("whose %q is blank", column), func(node int32) bool {
			return !slices.ContainsFunc(row(node), func(feature int32) bool { return isWord[feature] })
		})
	}
	present := make([]bound.Group, len(g.Counts.Names))
	for _, node := range c.units {
		for _, feature := range row(node) {
			present[feature].Size++
			if c.sampled[node] {
				present[feature].Sampled++
			}
		}
	}
	columns := map[string]bool{}
	for _, column := range g.Reading.Counts {
		columns[column] = true
	}
	for feature, name := range g.Counts.Names {
		if columns[name] {
			c.add(fmt.Sprintf("that have a value in %q", name), present[feature])
		}
	}
}

// verdict names the group that shows the sample not to be uniform, or is empty. The
// role is "test" or "training", and the unit "node" or "graph".
func (c *census) verdict(role, unit string) string {
	p, worst, err := bound.Evenness(len(c.units)+c.absent, c.sample, c.groups)
	if err != nil {
		panic(err) // the groups were counted from the population
	}
	if p >= falseAlarms {
		return ""
	}
	g := c.groups[worst]
	share, whole := float64(g.Size)/float64(len(c.units)), "the "+words.Count(len(c.units), unit)
	if rest := len(c.units) - c.sample; c.partial {
		share, whole = float64(g.Size-g.Sampled)/float64(rest), "a random "+words.Count(rest, unit)+" of those"
	}
	return fmt.Sprintf("the %s %ss were not picked at random: the %ss %s are %.1f%% of them, but %.1f%% of %s that they should stand for",
		role, unit, unit, c.names[worst], 100*float64(g.Sampled)/float64(c.sample), 100*share, whole)
}
