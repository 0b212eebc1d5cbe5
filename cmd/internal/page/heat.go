package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

const mostNumbered = 10 // classes, for a heat map to have a number in each cell

// table is the weights of one edge type, less their mean, which changes no
// prediction. It is a plotter.GridXYZ with its first row on top.
type table struct {
	kind     data.EdgeType
	inOrder  bool // of undirected edges between two times, with the earlier node's class in the row
	weights  [][]float64
	strength float64 // the largest weight in size
}

func (t table) Dims() (columns, rows int) { return len(t.weights[0]), len(t.weights) }
func (t table) X(column int) float64      { return float64(column) }
func (t table) Y(row int) float64         { return float64(row) }
func (t table) Z(column, row int) float64 { return t.weights[len(t.weights)-1-row][column] }

// tablesOf returns the model's tables among some classes, the strongest first. With times they are
// those between two times, whose symmetric part is the table within one.
func tablesOf(m *model.Model, classes []int, spansTimes bool) []table {
	template := m.Template()
	size := len(template.Classes)
	weights := template.Tables(m.Omega())
	if spansTimes {
		weights = template.TablesBetweenTimes(m.Omega())
	}
	var tables []table
	for all := range slices.Chunk(weights, size*size) {
		t := table{kind: template.EdgeTypes[len(tables)]}
		t.inOrder = spansTimes && !t.kind.Directed
		t.kind.Directed = t.kind.Directed || spansTimes
		mean := stat.Mean(all, nil)
		for _, source := range classes {
			var row []float64
			for _, target := range classes {
				weight := all[source*size+target] - mean
				row = append(row, weight)
				t.strength = max(t.strength, math.Abs(weight))
			}
			t.weights = append(t.weights, row)
		}
		tables = append(tables, t)
	}
	slices.SortStableFunc(tables, func(a, b table) int { return cmp.Compare(b.strength, a.strength) })
	return tables
}

// tableFigures draws tables, the strongest first, on one scale of colour.
func tableFigures(tables []table, shown classList) (figures []figure) {
	for _, t := range tables {
		title := "Class against class"
		if t.kind.Name != "" {
			title = fmt.Sprintf("Edges of type “%s”", label(t.kind.Name))
		}
		f := newFigure(title, t.picture(shown, max(tables[0].strength, 0.1)), "%s", t.summary())
		f.Wide = len(shown.indices) > mostNumbered
		figures = append(figures, f)
	}
	return figures
}

func (t table) summary() string {
	const slight = 0.1
	var same, others float64
	size := float64(len(t.weights))
	for source, row := range t.weights {
		for target, weight := range row {
			if source == target {
				same += weight / size
			} else {
				others += weight / size / (size - 1)
			}
		}
	}
	summary := "On the whole, these edges favour neither the same class nor different ones."
	if same > others+slight {
		summary = "On the whole, these edges favour the same class at both ends."
	} else if same < others-slight {
		summary = "On the whole, these edges favour different classes at their ends."
	}
	if t.inOrder {
		summary += " The row is the earlier node's class, and the column the later one's."
	} else if t.kind.Directed {
		summary += " The row is the source's class, and the column the target's."
	}
	return summary
}

// picture draws the table with colours from -limit to limit.
func (t table) picture(shown classList, limit float64) picture {
	const gap, head, foot = 7, 20, 40
	size := vg.Length(len(t.weights))
	left := vg.Length(0)
	for _, class := range shown.Names {
		left = max(left, labelWidth(class.row())+gap)
	}
	cell := vg.Point{X: min(110, max(30, (chartWidth-left)/size))}
	if size > mostNumbered {
		cell.X = max(18, min(34, (2*chartWidth-left)/size))
	}
	cell.Y = min(cell.X, 56)
	grid := vg.Rectangle{Min: vg.Point{X: left, Y: foot}, Max: vg.Point{X: left + size*cell.X, Y: foot + size*cell.Y}}
	return picture{max(chartWidth, grid.Max.X), grid.Max.Y + head, func(canvas draw.Canvas) {
		paintHeat(canvas, grid, t, limit)
		centre := func(row, column int) vg.Point {
			return vg.Point{X: left + (vg.Length(column)+0.5)*cell.X, Y: grid.Max.Y - (vg.Length(row)+0.5)*cell.Y + 1}
		}
		for row, class := range shown.Names {
			writeLabel(canvas, vg.Point{X: left - gap, Y: centre(row, 0).Y}, draw.XRight, ink, class.row())
			writeLabel(canvas, vg.Point{X: centre(0, row).X, Y: grid.Max.Y + head/2}, draw.XCenter, muted, class.Column())
			for column := 0; size <= mostNumbered && column < len(t.weights); column++ {
				weight := t.weights[row][column]
				colour := ink
				if math.Abs(weight) > 0.7*limit {
					colour = white
				}
				writeLabel(canvas, centre(row, column), draw.XCenter, colour, signed(weight, 1))
			}
		}
		middle := (grid.Min.X + grid.Max.X) / 2
		scale := vg.Rectangle{Min: vg.Point{X: middle - 50, Y: 12}, Max: vg.Point{X: middle + 50, Y: 20}}
		ramp := floats.Span(make([]float64, 21), -1, 1) // the key to the colours
		paintHeat(canvas, scale, table{weights: [][]float64{ramp}}, 1)
		writeLabel(canvas, vg.Point{X: scale.Min.X - gap, Y: 17}, draw.XRight, muted, signed(-limit, 1))
		writeLabel(canvas, vg.Point{X: scale.Max.X + gap, Y: 17}, draw.XLeft, muted, signed(limit, 1))
	}}
}

// paintHeat fills an area with cells. Many become an image with a pixel for each,
// which is far smaller than their shapes.
func paintHeat(canvas draw.Canvas, area vg.Rectangle, cells table, limit float64) {
	p := plot.New()
	colours := moreland.NewSmoothDiverging(amber, blue, 97).Palette(101) // through white
	columns, _ := cells.Dims()
	heat := &plotter.HeatMap{GridXYZ: cells, Palette: colours, Min: -limit, Max: limit, Rasterized: columns > mostNumbered}
	p.Add(heat)
	canvas.Rectangle = area
	heat.Plot(canvas, p)
}

// signed is a number with its sign, unless it rounds to 0.
func signed(value float64, places int) string {
	size := math.Abs(value)
	switch {
	case size < 0.5*math.Pow10(-places):
		return "0"
	case size >= 100:
		return words.Figure(value)
	case value < 0:
		return fmt.Sprintf("−%.*f", places, size)
	}
	return fmt.Sprintf("+%.*f", places, value)
}

// pair is the weight that an edge gives to two different classes at its ends.
type pair struct {
	Source, Target, Kind string
	Directed             bool
	Weight               float64
}

// extremePairs returns the pairs with the highest weights and those with the
// lowest, from the highest down.
func extremePairs(tables []table, shown classList) (pairs []pair) {
	const each = 4
	for _, t := range tables {
		for source, row := range t.weights {
			for target, weight := range row {
				if source < target || (source > target && t.kind.Directed) {
					pairs = append(pairs, pair{shown.Names[source].Full, shown.Names[target].Full, label(t.kind.Name), t.kind.Directed, weight})
				}
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.Weight, a.Weight) })
	if len(pairs) > 2*each {
		pairs = slices.Delete(pairs, each, len(pairs)-each)
	}
	return pairs
}
