package schema

import (
	"maps"
	"regexp"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// claimLabel returns the class column, or nil if prediction has none.
func claimLabel(cs table.Columns) (*table.Column, error) {
	job := cs[0].Table.Job
	if c := cs.WithRole(table.RoleLabel); c != nil || job.Reading.Label != "" {
		return c, nil
	}
	found := cs.Free().All(func(c *table.Column) bool { return slices.Contains(table.LabelKeys, c.Key) })
	others := cs.All(func(c *table.Column) bool { return c.Role != table.RoleID && c.Name != "" })
	switch {
	case len(found) > 1:
		return nil, found[0].Table.Errorf(0, "the columns %s could each be the class; choose one with --label", found)
	case len(found) == 1 && !job.Predicting && !found[0].List && looksLikeCaption(found[0]):
		return nil, found[0].Table.Errorf(0, "column %q has a different value for nearly every node, like a caption; choose the class among %s with --label", found[0].Heading, others)
	case len(found) == 1:
		c := found[0]
		c.Role = table.RoleLabel
		if c.Key == "y" && c.Table.Columns.Named("x") != nil && !job.Predicting {
			c.Warn("doubtful-label", "column %q was taken for the class, but beside x it may be a coordinate; name the class with --label", c.Heading)
		}
		return c, nil
	case job.Predicting:
		return nil, nil
	case len(others) == 0:
		return nil, cs[0].Table.Errorf(0, "there are no labels; add a column named label (or another, with --label), or give a table of them with --labels")
	}
	return nil, cs[0].Table.Errorf(0, "no column holds the class under the name label, class, target or y; choose it among %s with --label", others)
}

func looksLikeCaption(c *table.Column) bool {
	var distinct naming.Index
	present := 0
	for _, cell := range c.Texts() {
		if !naming.Missing(cell) {
			distinct.Code(cell)
			present++
		}
		if len(distinct.Names) > 2*input.MaxClasses {
			break
		}
	}
	// A column that is mostly blank is no caption: it may label one node of each class.
	return present >= 5 && len(distinct.Names)*10 > present*9 && (present*2 > c.Len() || len(distinct.Names) > input.MaxClasses)
}

func readLabels(cs table.Columns, g *data.Graph) error {
	g.Labels = slices.Repeat([]int32{data.Unlabelled}, g.Nodes())
	c, err := claimLabel(cs)
	if c == nil {
		return err
	}
	if c.List && !c.Table.Job.Predicting {
		return c.Table.Errorf(0, "column %q holds lists, but a node has one class, not several; keep one for each node", c.Name)
	}
	var spellings naming.Index
	for row, cell := range c.Texts() {
		if len(cell) > 0 {
			g.Labels[row] = spellings.Word(cell)
		}
		if len(spellings.Names) > input.MaxClasses {
			return c.Errorf(row, "column %q has more classes than the limit of %d; if it is not the class, choose another with --label. A node has one class, not a list of several", c.Name, input.MaxClasses)
		}
	}
	c.Release()
	naMayBeClass := len(spellings.Names) > 1 && !slices.Contains(g.Labels, data.Unlabelled) // such as North America
	if several := lint.SeveralClasses(spellings.Names); several != "" {
		c.Warn("several-classes", "the label %s seems to list several classes; a node has one class, so each such list was read as a class of its own", input.Quote(several))
	}
	names := make([]string, len(spellings.Names))
	for i, spelling := range spellings.Names {
		names[i] = className(c.Table.Job, spelling, naMayBeClass)
	}
	classes := naming.Index{Speller: naming.NewSpeller(classSpellings(c, names))}
	classOf := slices.Repeat([]int32{data.Unlabelled}, len(names))
	for i, name := range names {
		if name != "" {
			classOf[i] = classes.Value([]byte(name))
		}
	}
	g.Classes = classes.Names
	naming.Renumber(g.Labels, classOf)
	return nil
}

var wholeFloat = regexp.MustCompile(`^-?(0|[1-9]\d*)[.,]0$`)

// classSpellings chooses a spelling for each class among the labels: the model's, or one that a flag gives, or else its
// shortest. If all are written like 1.0, which is what pandas makes of whole numbers beside blanks, that one is 1.
func classSpellings(c *table.Column, labels []string) []string {
	r := c.Table.Job.Reading
	known := slices.Clone(r.Spellings.Classes)
	named := slices.Sorted(maps.Values(r.SameClass))
	labels = slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "" || slices.Contains(named, label) })
	slices.SortFunc(labels, naming.Compare)
	if known == nil && len(labels) > 0 && !slices.ContainsFunc(labels, func(label string) bool { return !wholeFloat.MatchString(label) }) {
		label := slices.Max(labels)
		c.Table.Note("the labels are whole numbers, so %q was read as the class %q; --same-class %[1]s=%[1]s keeps its spelling", label, naming.Plain(label))
		labels = nil
	}
	for _, label := range slices.Concat(named, labels) {
		if naming.FindValue(known, label) < 0 {
			known = append(known, label)
		}
	}
	return known
}

// className returns the class that a label stands for, in some spelling, or "" for none.
func className(job *input.Job, label string, naMayBeClass bool) string {
	r := job.Reading
	label, isSettled := naming.Relabel(label, r.SameClass, r.Unlabelled, r.Spellings.Classes)
	keep := shellescape.Quote(label + "=" + label)
	switch {
	case isSettled:
		return label
	case label == "NA" && naMayBeClass:
		job.Warn("na-label", `the label "NA" was read as missing; if it is a class, keep it with --same-class NA=NA, and if not, say so with --unlabelled NA`)
	case naming.Missing([]byte(label)):
		job.Note("the label %q was read as missing; if it is a class, keep it with --same-class %s", label, keep)
	case naming.SpreadsheetError(label):
		job.WarnAbout(label, "error-label", "the label %s looks like a spreadsheet's error, and was read as missing; if it is a class, keep it with --same-class %s", input.Quote(label), keep)
	default:
		return label
	}
	return ""
}

// applyUnlabelledAs gives the nodes without a label the class chosen for them.
func applyUnlabelledAs(set *table.Dataset, g *data.Graph) {
	name := set.Reading.UnlabelledAs
	if name == "" || set.Nodes.WithRole(table.RoleLabel) == nil {
		return
	}
	if naming.FindValue(g.Classes, name) < 0 {
		known := append(slices.Clip(set.Reading.Spellings.Classes), name)
		g.Classes = append(g.Classes, known[naming.FindValue(known, naming.Plain(name))])
	}
	class := int32(naming.FindValue(g.Classes, name))
	name = g.Classes[class]
	g.Reading.UnlabelledAs = name
	given := 0
	for node, label := range g.Labels {
		if label == data.Unlabelled {
			g.Labels[node] = class
			given++
		}
	}
	set.Warn("imputed-labels", "gave the class %q to %s without a label; such labels are not a uniform sample of true ones, which the certificates need", name, input.Count(given, "node"))
}

// checkClasses refuses data that cannot be learned from.
func checkClasses(set *table.Dataset, g *data.Graph) error {
	c := set.Nodes.WithRole(table.RoleLabel)
	switch {
	case set.Predicting:
	case len(g.Classes) == 0:
		return c.Table.Errorf(0, "there are no labels: column %q is empty. Label some nodes of at least two classes, or choose another column with --label", c.Name)
	case len(g.Classes) == 1:
		return c.Table.Errorf(0, "column %q has only one class, %s, and learning needs two. If the nodes without a label are the other class, name it with --unlabelled-as CLASS",
			c.Name, input.Quote(g.Classes[0]))
	}
	return nil
}
