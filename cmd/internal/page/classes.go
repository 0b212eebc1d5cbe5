package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

const mostClasses = 48

// classList is the classes that the page shows: all, or the commonest in training.
type classList struct {
	Names   []className
	Omitted int
	indices []int
}

// className has a class's headings in a matrix. Names that would not fit above
// their columns are numbered.
type className struct{ Full, Short, Number string }

func (n className) Column() string { return cmp.Or(n.Number, n.Short) }

func (n className) row() string {
	if n.Number == "" {
		return n.Short
	}
	return n.Short + " · " + n.Number
}

func listClasses(m *model.Model) classList {
	names, counts := m.Classes(), m.Training().ClassCounts
	var list classList
	for class := range names {
		list.indices = append(list.indices, class)
	}
	slices.SortStableFunc(list.indices, func(a, b int) int { return counts[b] - counts[a] })
	list.indices = list.indices[:min(len(names), mostClasses)]
	slices.Sort(list.indices)
	list.Omitted = len(names) - len(list.indices)
	numbered := slices.ContainsFunc(list.indices, func(class int) bool {
		return labelWidth(label(names[class])).Points() > max(17, min(100, 260/float64(len(list.indices))))
	})
	for at, class := range list.indices {
		name := className{Full: names[class], Short: label(names[class])}
		if numbered {
			name.Number = fmt.Sprint(at + 1)
		}
		list.Names = append(list.Names, name)
	}
	return list
}

// classScore is a row of the table of classes.
type classScore struct {
	Name              string
	Nodes             int
	Precision, Recall rate
}

// rate is a share measured on the test nodes, with its lower bound if it has one.
type rate struct {
	Measured, Bound eval.Number
	Bounded         bool
}

// classScores returns one table, or two halves if it would be long.
func classScores(e *learn.Evaluation, headline *certify.Certificate, shown classList) [][]classScore {
	const longest = 12
	var scores []classScore
	bounds := map[string]certify.ClassBound{}
	if headline != nil {
		for _, bound := range headline.PerClass {
			bounds[bound.Class] = bound
		}
	}
	for at, class := range shown.indices {
		measured := e.PerClass[class]
		bound, found := bounds[measured.Class]
		scores = append(scores, classScore{
			Name: shown.Names[at].Full, Nodes: measured.Support,
			Precision: rate{measured.Precision, bound.Precision, found && bound.Precision.Defined()},
			Recall:    rate{measured.Recall, bound.Recall, found && bound.Recall.Defined()},
		})
	}
	if half := (len(scores) + 1) / 2; len(scores) > longest {
		return [][]classScore{scores[:half], scores[half:]}
	}
	return [][]classScore{scores}
}

// matrixCell has a count, and the class in style.css that shades it.
type matrixCell struct {
	Count int
	Shade string
}

// matrix is the confusion matrix, with a row for each true class.
func matrix(e *learn.Evaluation, classes []int) (rows [][]matrixCell) {
	steps := []float64{0, 0.02, 0.08, 0.2, 0.5, 0.75} // of the row's nodes
	for _, truth := range classes {
		var row []matrixCell
		for _, predicted := range classes {
			cell := matrixCell{Count: e.Confusion[truth][predicted]}
			kind := "wrong"
			if truth == predicted {
				kind = "right"
			}
			if cell.Count > 0 {
				depth, _ := slices.BinarySearch(steps, float64(cell.Count)/float64(e.PerClass[truth].Support))
				cell.Shade = fmt.Sprintf("%s s%d", kind, depth)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// unseenRow is the row of the confusion matrix for a class that the model lacks.
type unseenRow struct {
	className
	Counts []int
}

func unseenRows(unseen []learn.UnseenClass, classes []int) (rows []unseenRow) {
	for _, class := range unseen[:min(len(unseen), mostClasses)] {
		row := unseenRow{className: className{Full: class.Class, Short: label(class.Class)}}
		for _, predicted := range classes {
			row.Counts = append(row.Counts, class.Predicted[predicted])
		}
		rows = append(rows, row)
	}
	return rows
}

type mistake struct {
	Truth, Predicted string
	Count            int
}

func commonestMistakes(e *learn.Evaluation) (mistakes []mistake) {
	const most = 3
	for truth, counts := range e.Confusion {
		for predicted, count := range counts {
			if count > 0 && truth != predicted {
				mistakes = append(mistakes, mistake{e.PerClass[truth].Class, e.PerClass[predicted].Class, count})
			}
		}
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return cmp.Compare(b.Count, a.Count) })
	return mistakes[:min(len(mistakes), most)]
}
