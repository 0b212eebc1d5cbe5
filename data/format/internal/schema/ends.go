package schema

// The checks that the columns taken for the ends of the edges do name the nodes.

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// checkEnds adds its doubts to any error about unlisted ids, whose remedy would make nodes of any numbers.
func (r *edgeReader) checkEnds() error {
	if err := r.checkCounter(); err != nil {
		return err
	}
	doubt := r.twoKinds()
	err := r.reportUnlisted("edge")
	if doubt != "" && err != nil {
		return fmt.Errorf("%w. But %s", err, doubt)
	} else if doubt != "" {
		r.table.Warn("two-id-spaces", "%s", doubt)
	}
	return err
}

// edgeCounter follows the first column of a table without a header, for as long as it counts up.
type edgeCounter struct {
	stopped bool
	last    int
	listed  []int // by column: the cells that name a listed node
}

func (r *edgeReader) watchCounter(row table.Row) {
	c := &r.counter
	if c.stopped {
		return
	}
	number := naming.Whole(row[0])
	c.stopped = !r.table.Headless || len(row) < 3 || r.graph.Reading.Source != "" || r.table.Matrix != nil || number < 0 || c.listed != nil && number <= c.last
	c.last = number
	c.listed = naming.Pad(c.listed, len(row), 0)
	for at, cell := range row {
		if node := r.ids.Find(cell); node >= 0 && int(node) < len(r.named) {
			c.listed[at]++
		}
	}
}

// checkCounter refuses a first column that numbers the edges: it counts up, and two others name more of the nodes than it does.
func (r *edgeReader) checkCounter() error {
	c := r.counter
	var ends []int
	for at, listed := range c.listed {
		if listed > c.listed[0] {
			ends = append(ends, at+1)
		}
	}
	if c.stopped || len(ends) < 2 || 20*(c.listed[ends[0]-1]-c.listed[0]) < c.listed[ends[0]-1] {
		return nil
	}
	return r.table.Errorf(0, "its first column seems to number the edges, and columns %d and %d to name their ends; say so with --source %[1]d --target %[2]d", ends[0], ends[1])
}

// roleWord matches the part that a node plays in an edge, which says nothing of its kind.
var roleWord = regexp.MustCompile(`\b(source|target|from|to|src|dst|dest|destination|orig|origin|start|end|node|vertex|left|right|head|tail|other|` +
	`friend|contact|neighbou?r|peer|partner|spouse|parent|child|manager|boss|supervisor|mentor|recipient|sender|receiver|seller|citing|cited|(follow|pay|call|referr?)(er|ee|ed|ing))\b`)

var wordBreak = regexp.MustCompile(`(\p{Ll})(\p{Lu})|[\d_. -]+`)

// kindOf returns "item" for the heading item_id or Item2, and "" for one that names no kind of thing.
func kindOf(heading string) string {
	words := strings.ToLower(wordBreak.ReplaceAllString(heading, "$1 $2"))
	kind := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(words), "id"))
	if len(kind) < 3 || roleWord.MatchString(kind) {
		return ""
	}
	return kind
}

// twoKinds words the doubt that the ends are two kinds of thing, each numbered from its own start, as users and items
// are. The headings must say so, and the numbers bear it out: one kind has clearly fewer, or some edge joins n to n.
func (r *edgeReader) twoKinds() string {
	from, to := kindOf(r.source.Heading), kindOf(r.target.Heading)
	if from == "" || to == "" || strings.Contains(from, to) || strings.Contains(to, from) {
		return ""
	}
	edges := r.graph.Edges
	sources, targets := r.rangeOf(edges.Source), r.rangeOf(edges.Target)
	hasLoop := false
	for edge, source := range edges.Source {
		hasLoop = hasLoop || source == edges.Target[edge]
	}
	ofNodes := kindOf(r.ids.set.Nodes.WithRole(table.RoleID).Name)
	isNamed := ofNodes == from || ofNodes == to
	shared := min(sources.greatest, targets.greatest) - max(sources.least, targets.least)
	isFewer := sources.isFewerThan(targets) || targets.isFewerThan(sources)
	if shared <= 0 || !isFewer && !(isNamed && (hasLoop || r.table.Dropped > 0)) {
		return ""
	}
	return fmt.Sprintf("the columns %q and %q seem to number two kinds of thing, but equal ids are one node, so %s 7 would be %s 7; "+
		"if they are two kinds, put a letter before the ids of one, and list those among the nodes or use --add-missing-nodes", r.source.Heading, r.target.Heading, to, from)
}

// idRange describes the whole numbers among the ids at one end of the edges.
type idRange struct{ least, greatest, distinct int }

func (r *edgeReader) rangeOf(nodes []int32) idRange {
	found := idRange{least: math.MaxInt32, greatest: -1}
	seen := make([]bool, len(r.ids.Names))
	for _, node := range nodes {
		if seen[node] {
			continue
		}
		seen[node] = true
		if id := naming.Whole([]byte(r.ids.Names[node])); id >= 0 {
			found = idRange{min(found.least, id), max(found.greatest, id), found.distinct + 1}
		}
	}
	return found
}

// isFewerThan reports whether the ids fill most of a range that starts with the other's, and ends well before it.
func (a idRange) isFewerThan(b idRange) bool {
	span := a.greatest - a.least + 1
	return a.distinct >= 10 && 2*a.distinct > span && 10*(a.least-b.least) < span && 10*span < 9*(b.greatest-b.least+1)
}
