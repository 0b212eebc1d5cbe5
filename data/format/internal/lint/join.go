package lint

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// entries cuts a cell that may be a list, such as "a;b" or "['a', 'b']", at the given marks.
func entries(cell, marks string) []string {
	parts := strings.FieldsFunc(strings.Trim(cell, "[](){}"), func(r rune) bool { return strings.ContainsRune(marks, r) })
	for i, part := range parts {
		parts[i] = strings.Trim(part, ` '"`)
	}
	return parts
}

// listsSeveral reports whether a cell is a list of two or more known names.
func listsSeveral(cell, marks string, known func(string) bool) bool {
	parts := entries(cell, marks)
	return len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return !known(part) })
}

// Added warns of the ids that a table added to the listed ones, if they seem to mean listed nodes.
func Added(t *table.Table, ids *naming.Index, listed int) {
	spelled := map[string]string{}
	for _, id := range ids.Names[:listed] {
		spelled[looseForm(id)] = id
	}
	var twins, lists []string
	for _, id := range ids.Names[listed:] {
		if spelled[looseForm(id)] != "" {
			twins = append(twins, id)
		} else if listsSeveral(id, " ,;|", func(part string) bool { return ids.Find([]byte(part)) >= 0 }) {
			lists = append(lists, id)
		}
	}
	if twins != nil {
		t.Warn("respelled-ids", "made new nodes of %s that differ from listed ones only in spelling, as %s does from %s; if they are the same, spell them alike",
			input.Count(len(twins), "id"), input.Quote(twins[0]), input.Quote(spelled[looseForm(twins[0])]))
	}
	if lists != nil {
		t.Warn("listed-ids", "made new nodes of %s that name several, such as %s; if this is an adjacency list, %s", input.Count(len(lists), "cell"), input.Quote(lists[0]), input.OneEdgeToARow)
	}
}

// SeveralClasses returns the first label that is a list of classes, or "".
func SeveralClasses(labels []string) string {
	known := map[string]bool{}
	for _, label := range labels {
		known[label] = true
	}
	isKnown := func(part string) bool { return known[part] }
	for _, label := range labels {
		isBracketed := strings.HasPrefix(label, "[") && strings.HasSuffix(label, "]") && len(entries(label, " ,")) > 1
		parts := entries(label, ";|") // marks that a name seldom holds, so one known class is enough
		isJoined := len(parts) > 1 && slices.ContainsFunc(parts, isKnown)
		if isBracketed || isJoined || listsSeveral(label, ",", isKnown) || listsSeveral(label, " ", isKnown) {
			return label
		}
	}
	return ""
}

// warnOfJoin warns if the edges seem not to be about these nodes.
func warnOfJoin(set *table.Dataset, g *data.Graph) {
	if at := slices.IndexFunc(g.IDs, func(id string) bool { return strings.Contains(id, "+") && LooksRounded(id) }); at >= 0 {
		set.Warn("rounded-id", "the id %s may stand for several nodes: %s", input.Quote(g.IDs[at]), Rounded)
	}
	if set.Edges == nil || g.Edges.Len() == 0 || len(g.Classes) == 0 {
		return
	}
	labelled := func(node int32) bool { return g.Labels[node] != data.Unlabelled }
	if !slices.ContainsFunc(g.Edges.Source, labelled) && !slices.ContainsFunc(g.Edges.Target, labelled) {
		set.Edges.Warn("unlinked-labels", "no labelled node has an edge; check that the edges and the labels use the same ids")
		return
	}
	for _, offset := range []int{-1, 1} {
		if given, shifted, clear := homophilyIfShifted(g, offset); clear {
			set.Edges.Warn("shifted-ids", "the ids may be off by one: %.0f%% of the edges stay inside a class, but %.0f%% would with %+d added to their ends; number both from the same start",
				100*given, 100*shifted, offset)
		}
	}
}

// homophilyIfShifted compares the edges as given with the same edges after adding an offset to
// their ids. A shift scrambles the edges, so it must also do better than chance, which a graph of
// low homophily does not. It uses edges that share no node, so that the sign test holds beside hubs.
func homophilyIfShifted(g *data.Graph, offset int) (given, shifted float64, clearlyHigher bool) {
	const enough = 5000
	labelBeside := func(node int32) int32 { // ids that are whole numbers are in their numeric order
		other, value := int(node)+offset, naming.Whole([]byte(g.IDs[node]))
		if value < 0 || other < 0 || other >= g.Nodes() || g.IDs[other] != strconv.Itoa(value+offset) {
			return data.Unlabelled
		}
		return g.Labels[other]
	}
	taken := make([]bool, g.Nodes())
	var edges, changed float64
	sources, targets := make([]float64, len(g.Classes)), make([]float64, len(g.Classes)) // after the shift
	for e := 0; e < g.Edges.Len() && edges < enough; e++ {
		source, target := g.Edges.Source[e], g.Edges.Target[e]
		if taken[source] || taken[target] || g.Labels[source] < 0 || g.Labels[target] < 0 {
			continue
		}
		a, b := labelBeside(source), labelBeside(target)
		if a < 0 || b < 0 {
			continue
		}
		taken[source], taken[target] = true, true
		edges++
		sources[a]++
		targets[b]++
		before, after := g.Labels[source] == g.Labels[target], a == b
		if before {
			given++
		}
		if after {
			shifted++
		}
		if before != after {
			changed++
		}
	}
	gain := shifted - given
	byChance := floats.Dot(sources, targets) / edges
	isBeyondChance := shifted-byChance > 4.5*math.Sqrt(byChance*(1-byChance/edges))
	return given / edges, shifted / edges, gain > 4.5*math.Sqrt(changed) && gain > 0.15*edges && isBeyondChance
}

// nameUnusedColumns tells of the columns that the tables other than the nodes' have and the graph does not use.
func nameUnusedColumns(set *table.Dataset) {
	for _, t := range set.Tables {
		unused := t.Columns.All(func(c *table.Column) bool {
			return (c.Role == "" || c.Role == table.RoleIgnored) && c.Key != "" && c.Convention == "" && !c.Excluded
		})
		if len(unused) > 0 && t.Holds != "nodes" && t.Rows > 0 && !t.Headless && !set.Predicting {
			t.Note("did not use the columns %s", unused)
		}
	}
}
