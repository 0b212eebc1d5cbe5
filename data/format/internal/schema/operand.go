package schema

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Operand is a column of the nodes that a condition names. It has a cell for each node
// of the graph, and the role and the kind that the reader gave it.
type Operand struct {
	*table.Column
	graph      *data.Graph
	sharedMark byte
}

// ReadOperand reads a column again, from the data set that made a graph.
func ReadOperand(set *table.Dataset, g *data.Graph, name string) (*Operand, error) {
	ids, err := readIDsAgain(set)
	if err != nil {
		return nil, err
	}
	original := set.Nodes.Named(name)
	if original == nil {
		return nil, fmt.Errorf(noColumn, name, set.Nodes)
	}
	c := *original // which keeps the cells that a role releases
	if err := expandVectors(set); err != nil {
		return nil, err
	}
	setAsideDrawing(set)
	if err := readRoles(set, &data.Graph{Reading: set.Reading, IDs: ids.Names}); err != nil {
		return nil, err
	}
	c.Role, c.Kind, c.Declared = original.Role, original.Kind, original.Declared
	o := &Operand{Column: &c, graph: g}
	if c.Role != table.RoleTime {
		o.sharedMark = number.SharedMark(append(surveyNumbers(set.Nodes.Free()), number.NewSurvey(&c)))
	}
	rows := slices.Repeat([]int{-1}, g.Nodes())
	for row := range c.Len() {
		if node, found := g.Find(ids.Names[row]); found {
			rows[node] = row
		}
	}
	table.Columns{&c}.Reorder(rows)
	o.respell()
	return o, nil
}

// respell gives ids, classes and splits the names that they have in the graph.
func (o *Operand) respell() {
	g := o.graph
	texts := o.texts()
	switch o.Role {
	case table.RoleID:
		texts = g.IDs
	case table.RoleLabel:
		clear(texts)
		for node, label := range g.Labels {
			if label != data.Unlabelled {
				texts[node] = g.Classes[label]
			}
		}
	case table.RoleSplit:
		for node, text := range texts {
			texts[node] = splitName(text)
		}
	default:
		return
	}
	o.Type = table.Text
	o.Rewrite(len(texts), func(node int, _ [][]byte) []byte { return []byte(texts[node]) })
}

// splitName returns one name for all spellings of a split, and any other text as it is.
func splitName(text string) string {
	switch split, ok := parseSplit([]byte(text)); {
	case !ok:
		return text
	case split == data.NoSplit:
		return ""
	default:
		return split.String()
	}
}

func (o *Operand) texts() []string {
	texts := make([]string, o.Len())
	for node, cell := range o.Texts() {
		texts[node] = string(cell)
	}
	return texts
}

// Examples returns the first few different cells, for a message.
func (o *Operand) Examples() (examples []string) {
	const few = 4
	for _, cell := range o.Texts() {
		if len(examples) < few && !slices.Contains(examples, string(cell)) {
			examples = append(examples, string(cell))
		}
	}
	return examples
}
