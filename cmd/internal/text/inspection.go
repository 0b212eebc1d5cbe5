package text

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// mostClasses is the most rows that a table of classes shows.
const mostClasses = 40

// Inspection says how files were read, and describes the graph that they hold.
func (p *Page) Inspection(summary data.Summary, report *format.Report) {
	p.Entry("Format", "%s", report.Format)
	p.Entry("Graph", "%s", Size(summary))
	p.Entry("Edges", "%s", edges(summary, report))
	if summary.Edges > 0 {
		p.Entry("Degree", "mean %.1f, median %s, largest %s; %s with no edge", summary.MeanDegree,
			words.Whole(summary.MedianDegree), words.Whole(summary.MaxDegree), words.Count(summary.Isolated, "node"))
	}
	if summary.Times > 0 {
		p.Entry("Time", "%s. Only the later end sees %s between two times; both ends see the %s within one.",
			words.Count(summary.Times, "different time"), words.Count(summary.EdgesBetweenTimes, "edge"), words.Whole(summary.Edges-summary.EdgesBetweenTimes))
	}
	if summary.Homophily != nil {
		chance := 0.0 // that two labelled nodes share a class
		for _, class := range summary.Balance {
			share := float64(class.Train+class.Validation+class.Test+class.None) / float64(summary.Labelled)
			chance += share * share
		}
		p.Entry("Homophily", "%s of the edges between labelled nodes stay inside a class; by chance %s would",
			words.Percent(*summary.Homophily), words.Percent(chance))
	}
	labels := fmt.Sprintf("%s labelled, %s not", words.Count(summary.Labelled, "node"), words.Whole(summary.Nodes-summary.Labelled))
	if summary.Labelled > 0 && summary.Split.None == summary.Labelled {
		how := "draws one at random"
		if summary.Timed {
			how = "splits by time"
		}
		labels += "; with no split given, train " + how
	}
	p.Entry("Labels", "%s", labels)
	p.Entry("Memory", "about %s to train", humanize.IBytes(uint64(report.EstimatedMemory)))
	for _, note := range report.Notes {
		p.Entry("Note", "%s", note)
	}
	for _, file := range report.Files {
		p.file(file)
	}
	p.aggregates(summary)
	p.balance(summary)
}

// aggregates lists them by what they describe: a link, a related table, or a kind of edge.
func (p *Page) aggregates(summary data.Summary) {
	if len(summary.Aggregates) == 0 {
		return
	}
	scope := ""
	if summary.Times > 0 {
		scope = ", none of which sees a later node"
	}
	p.Heading("%s for each node%s", words.Count(len(summary.Aggregates), "aggregate"), scope)
	facts := map[string][]string{}
	for _, spec := range summary.Derived {
		facts[spec.Subject()] = append(facts[spec.Subject()], spec.Fact())
	}
	var lines []string
	for _, subject := range slices.Sorted(maps.Keys(facts)) {
		lines = append(lines, data.PartOf(Short(subject), strings.Join(atMost(facts[subject], 40), ", ")))
	}
	for _, line := range atMost(lines, 20) {
		p.Hanging("", 2, line)
	}
}

// Size describes a graph in a phrase.
func Size(summary data.Summary) string {
	nodes := words.Count(summary.Nodes, "node")
	if summary.Graphs > 1 {
		nodes += " in " + words.Count(summary.Graphs, "graph")
	}
	features := words.Count(summary.Features, "feature")
	if summary.Features == 0 && len(summary.Aggregates) > 0 {
		features = words.Count(len(summary.Aggregates), "aggregate")
	}
	return fmt.Sprintf("%s, %s, %s, %s", nodes, words.Count(summary.Edges, "edge"), features, words.Count(len(summary.Classes), "class"))
}

func edges(summary data.Summary, report *format.Report) string {
	var parts []string
	for _, direction := range []string{"undirected", "directed"} {
		var names []string
		for _, kind := range summary.EdgeTypes {
			if kind.Directed == (direction == "directed") {
				names = append(names, kind.Name)
			}
		}
		if len(names) == 1 && names[0] == "" {
			parts = append(parts, direction)
		} else if len(names) > 0 {
			parts = append(parts, direction+" "+Few(names))
		}
	}
	changes := fmt.Sprintf("%s merged, %s dropped", words.Count(report.MergedEdges, "repeat"), words.Count(report.SelfLoops, "self loop"))
	if report.DroppedEdges > 0 {
		changes += fmt.Sprintf(", %s dropped for an unlisted end or a weight of 0", words.Whole(report.DroppedEdges))
	}
	if report.LateEdges > 0 {
		changes += fmt.Sprintf(", %s left out as later than both ends", words.Whole(report.LateEdges))
	}
	if report.AddedNodes > 0 {
		changes += ", " + words.Count(report.AddedNodes, "unlisted node") + " added"
	}
	return strings.Join(append(parts, changes), "; ")
}

// file lists a table's columns by role, with a line of its own for any remark.
func (p *Page) file(file format.File) {
	p.Heading("%s (%s): %s read, %s merged, %s dropped", filepath.Base(file.Path), file.Holds,
		words.Count(file.Rows, "row"), words.Whole(file.Merged), words.Whole(file.Dropped))
	var roles []format.Role
	plain, remarks := map[format.Role][]string{}, map[format.Role][]string{}
	for _, column := range file.Columns {
		role, name := column.Role, Short(column.Name)
		if name == "" {
			name = "(no name)"
		}
		if plain[role] == nil && remarks[role] == nil {
			roles = append(roles, role)
		}
		if column.Note == "" {
			plain[role] = append(plain[role], name)
		} else {
			remarks[role] = append(remarks[role], name+" ("+column.Note+")")
		}
	}
	for _, role := range roles {
		lines := atMost(remarks[role], 20)
		lead := "  " + string(role)
		if plain[role] != nil {
			lines = append([]string{strings.Join(atMost(plain[role], 40), ", ")}, lines...)
		}
		for _, line := range lines {
			p.Hanging(lead, 17, line)
			lead = ""
		}
	}
}

func atMost(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %s more (--json has all)", words.Whole(len(items)-most)))
}

func (p *Page) balance(summary data.Summary) {
	if summary.Labelled == 0 {
		return
	}
	row := func(name string, in data.SplitCounts) []string {
		total := in.Train + in.Validation + in.Test + in.None
		return []string{Short(name), words.Whole(total), words.Percent(float64(total) / float64(summary.Labelled)),
			words.Whole(in.Train), words.Whole(in.Validation), words.Whole(in.Test), words.Whole(in.None)}
	}
	rows := [][]string{{"class", "nodes", "share", "train", "val", "test", "no split"}}
	for _, class := range summary.Balance[:min(len(summary.Balance), mostClasses)] {
		rows = append(rows, row(class.Class, class.SplitCounts))
	}
	rows = append(rows, row("all", summary.Split))
	if summary.Split.None == summary.Labelled {
		for at := range rows {
			rows[at] = rows[at][:3]
		}
	}
	p.Heading("Classes")
	p.table("lrrrrrr", rows)
	p.omitted(len(summary.Balance))
}

func (p *Page) omitted(classes int) {
	if classes > mostClasses {
		p.Line("  The table leaves out %s; --json has all.", words.Count(classes-mostClasses, "class"))
	}
}
