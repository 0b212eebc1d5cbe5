package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/layout"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/schema"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// ErrNotPredictions means that a file is no table with columns of probabilities.
var ErrNotPredictions = errors.New("a table of predictions has the column id, and p_CLASS for each class")

// Predictions is a table of any classifier's probabilities. Its lists are by row.
type Predictions struct {
	IDs           []string
	Classes       []string  // in canonical order
	Probabilities []float64 // rows by classes
	Predicted     []int32   // from the column predicted if there is one, and otherwise the likeliest class

	id *table.Column // which places an error at a row's line
}

// ReadPredictions reads a table with the columns id and p_CLASS, in any order and among others.
// Of the options it uses the encoding, the decimal mark, the name of the ids and the limit on memory.
func (o Options) ReadPredictions(ctx context.Context, path string) (*Predictions, error) {
	set, err := newDataset(ctx, path, o)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	t, err := layout.OpenTable(set, path, "", table.NewVocabulary(table.IDKeys, []string{o.Reading.ID}))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w; %w", err, ErrNotPredictions))
	}
	p, err := readPredictions(t)
	return p, cmp.Or(ctx.Err(), t.At(0, err))
}

// classOfColumn returns the class whose probabilities a column holds, or "".
func classOfColumn(c *table.Column) string {
	if len(c.Heading) < 2 || !strings.EqualFold(c.Heading[:2], "p_") {
		return ""
	}
	return norm.NFC.String(strings.TrimSpace(c.Heading[2:]))
}

func readPredictions(t *table.Table) (p *Predictions, err error) {
	columns := t.Columns.All(func(c *table.Column) bool { return classOfColumn(c) != "" })
	slices.SortFunc(columns, func(a, b *table.Column) int { return data.CompareNames(classOfColumn(a), classOfColumn(b)) })
	p = &Predictions{}
	for _, c := range columns {
		if data.FindClass(p.Classes, classOfColumn(c)) >= 0 {
			return nil, fmt.Errorf("two columns are for the class %q; remove one", classOfColumn(c))
		}
		p.Classes = append(p.Classes, classOfColumn(c))
		c.Role = table.RoleNumber
	}
	if t.Headless {
		return nil, fmt.Errorf("%w, but here no column is named id", ErrNotPredictions)
	} else if len(columns) == 0 {
		return nil, fmt.Errorf("%w, but here the columns are %s", ErrNotPredictions, t.Columns)
	} else if len(columns) == 1 {
		return nil, fmt.Errorf("%s is the only column of probabilities; give p_CLASS for each class, even if there are just two", columns)
	}
	if _, err := t.Gather(); err != nil {
		return nil, err
	}
	p.id, err = schema.ClaimReference(t)
	if err != nil {
		return nil, err
	}
	for _, id := range p.id.Texts() {
		p.IDs = append(p.IDs, string(id))
	}
	if err := p.readProbabilities(columns); err != nil {
		return nil, err
	}
	return p, p.readPredicted(t.Columns.Named("predicted"))
}

func (p *Predictions) readProbabilities(columns table.Columns) error {
	classes := len(columns)
	if err := p.id.Table.Job.Memory.Spend(16 * classes * len(p.IDs)); err != nil {
		return err
	}
	p.Probabilities = make([]float64, classes*len(p.IDs))
	for class, c := range columns {
		store := func(row int, value float64) { p.Probabilities[row*classes+class] = value }
		if err := number.NewSurvey(c).Read(0, "give a probability", store); err != nil {
			return err
		}
	}
	const singlePrecision = 1e-6
	rounding := min(0.005*float64(classes), 0.05) + singlePrecision // to two places
	for row, id := range p.IDs {
		values := p.Probabilities[row*classes:][:classes]
		class := slices.IndexFunc(values, func(value float64) bool { return !(value >= 0 && value <= 1+singlePrecision) })
		switch {
		case class >= 0 && math.IsNaN(values[class]):
			return p.id.Errorf(row, "the id %s has no probability in column %q", input.Quote(id), columns[class].Heading)
		case class >= 0:
			return p.id.Errorf(row, "%g in column %q is no probability, which lies between 0 and 1; if these are logits or log-probabilities, apply softmax", values[class], columns[class].Heading)
		case math.Abs(floats.Sum(values)-1) > rounding:
			return p.id.Errorf(row, "the probabilities of the id %s, in the columns %s, sum to %.4g and not to 1; give a column p_CLASS for each class, and for nothing else", input.Quote(id), columns, floats.Sum(values))
		}
		for class := range values {
			values[class] = min(values[class], 1)
		}
		p.Predicted = append(p.Predicted, int32(floats.MaxIdx(values)))
	}
	return nil
}

// readPredicted takes the classes that the table names, since a threshold of the user's own may have chosen them.
func (p *Predictions) readPredicted(c *table.Column) error {
	if c == nil {
		return nil
	}
	for row, cell := range c.Texts() {
		class := data.FindClass(p.Classes, norm.NFC.String(string(cell)))
		if class < 0 {
			return c.Errorf(row, "%s in column %q is none of the classes that have probabilities, %s; without that column, each row gets its likeliest class", input.Quote(cell), c.Heading, input.List(p.Classes))
		}
		p.Predicted[row] = int32(class)
	}
	return nil
}

// Errorf returns an error that names the table's file.
func (p *Predictions) Errorf(format string, args ...any) error {
	return p.id.Table.Errorf(0, format, args...)
}

// RowsOf returns the row of each node of a graph, or -1. Each row must name a node of its own,
// and each node that is needed must have a row. If needed is nil, all are.
func (p *Predictions) RowsOf(g *data.Graph, needed []bool) ([]int, error) {
	rows := slices.Repeat([]int{-1}, g.Nodes())
	for row, id := range p.IDs {
		node, found := g.Find(id)
		if !found {
			return nil, p.id.Errorf(row, "no node of the data has the id %s%s; give predictions for the data's nodes alone", input.Quote(id), lint.NearMiss(id, g.IDs, nil))
		} else if rows[node] >= 0 {
			return nil, p.id.Errorf(row, "the id %s is repeated from %s %d; a node has one row of predictions", input.Quote(id), p.id.Table.Unit, p.id.Line(rows[node]))
		}
		rows[node] = row
	}
	var missing []string
	for node, row := range rows {
		if row < 0 && (needed == nil || needed[node]) {
			missing = append(missing, g.IDs[node])
		}
	}
	if missing != nil {
		return nil, p.Errorf("the predictions are missing for %s of the data, such as the id %s; give a row for every node, or speak of these rows alone by giving the file to --among too",
			input.Count(len(missing), "node"), input.Quote(missing[0]))
	}
	return rows, nil
}
