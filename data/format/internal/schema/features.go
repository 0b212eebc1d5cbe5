package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// featureReader turns columns into the features of a graph.
type featureReader struct {
	job    *input.Job
	graph  *data.Graph
	counts *triples

	sharedMark byte           // the decimal mark that the columns agree on, or 0
	numbers    []numberColumn // held until it is known whether they form a bag of words
	scratch    []float64
	dateOrders []string // those that the columns show

	dates  []rowColumn // by node
	joined string      // the name of the related table that the columns come from, if they do
}

// surveyNumbers surveys the columns that may hold numbers, after turning durations and amounts of a unit into numbers.
func surveyNumbers(cs table.Columns) []number.Survey {
	surveys := make([]number.Survey, len(cs))
	for i, c := range cs {
		job := c.Table.Job
		if c.Kind == table.RoleCategory || c.Kind == table.RoleText || c.Kind == table.RoleDate || job.Context.Err() != nil {
			continue
		}
		surveys[i] = number.NewSurvey(c)
		if surveys[i].Words > 0 && (number.InSeconds(c) || number.DropUnit(c)) {
			surveys[i] = number.NewSurvey(c)
		}
	}
	return surveys
}

func (f *featureReader) read(cs table.Columns) error {
	surveys := surveyNumbers(cs)
	f.sharedMark = number.SharedMark(surveys)
	for i, c := range cs {
		err := f.job.Context.Err()
		if err != nil {
			return err
		}
		err = f.readColumn(c, surveys[i])
		if err != nil && f.job.Predicting && !c.Declared && f.job.Memory.Spent <= f.job.Memory.Room() {
			c.Ignore("unreadable")
			f.job.WarnAbout(c.Name, "unreadable-column", "left out a column: %v", err)
		} else if err != nil {
			return c.Table.At(0, err)
		}
	}
	if len(f.dateOrders) == 1 {
		f.graph.Reading.DateOrder = f.dateOrders[0]
	}
	if f.job.Predicting && !f.job.OtherModel {
		nameUndeclared(cs)
	}
	if err := f.addGaps(); err != nil {
		return err
	}
	return f.placeNumbers()
}

// nameUndeclared tells of the columns that have values, beside those that a model names.
func nameUndeclared(cs table.Columns) {
	spare := cs.All(func(c *table.Column) bool { return !c.Declared && c.Role != table.RoleIgnored })
	if len(spare) > 0 && slices.ContainsFunc(cs, func(c *table.Column) bool { return c.Declared }) {
		spare[0].Table.Note("the model does not use the columns %s", spare)
	}
}

// readColumn reads a column as the kind that is declared or that its cells show.
// Prediction looks for no dates or phrases, since a model names those that it uses.
func (f *featureReader) readColumn(c *table.Column, s number.Survey) error {
	isOpen := !c.Declared && (!f.job.Predicting || f.job.OtherModel)
	switch {
	case c.Kind == table.RoleText:
		return f.readText(c)
	case c.Kind == table.RoleDate:
		return f.readDates(c)
	case c.Kind != table.RoleCategory && !c.Declared && s.Numbers+s.Words+s.Truths == 0:
		c.Ignore("empty")
		return nil
	case c.Kind == table.RoleNumber, c.Kind == table.RoleCount, c.Kind == "" && s.IsNumeric():
		return f.readNumbers(c, s)
	}
	if isOpen {
		if found, err := f.findDates(c); found {
			return err
		}
		if holdsPhrases(c) {
			lint.Nearly(c, "read as words")
			return f.readText(c)
		}
	}
	return f.readCategories(c, s)
}

func (f *featureReader) readCategories(c *table.Column, s number.Survey) error {
	levels := naming.Index{Speller: naming.NewSpeller(f.job.Reading.Spellings.Levels[c.Name])}
	codes := slices.Repeat([]int32{-1}, f.graph.Nodes())
	present := 0
	for row, cell := range c.Texts() {
		if !naming.Missing(cell) {
			codes[row] = levels.Value(cell)
			present++
		}
		if len(levels.Names) > input.MaxLevels && !c.Declared {
			break
		}
	}
	if looksLikeSplit(levels.Names) && !c.Declared {
		c.Ignore("it looks like a split")
		if f.graph.Splits == nil && !f.job.Predicting {
			c.Warn("unused-split", "column %q looks like a split, and was left out; --split %s uses it", c.Name, c.Flag())
		}
		return nil
	}
	if why := whyNotCategories(len(levels.Names), present); why != "" && !c.Declared {
		nearly := lint.Nearly(c, "left out")
		spareID(c, cmp.Or(nearly, why))
		if nearly != "" {
			return nil
		}
		if mostHaveSpaces(levels.Names) && !f.job.Predicting {
			c.Table.Note("left out column %q: %s. --text %s counts its words", c.Name, why, c.Flag())
		} else {
			c.Table.Note("left out column %q: %s. --categorical %s keeps it", c.Name, why, c.Flag())
		}
		return nil
	}
	isNearly := isVaried(len(levels.Names), present) && lint.Nearly(c, "read as categories") != ""
	if s.Numbers*4 > present && len(levels.Names) > fewLevels && !isNearly {
		c.Warn("mixed-column", "column %q mixes numbers with words, and was read as categories; --numeric %s shows the first word", c.Name, c.Flag())
	}
	lint.Spellings(c, levels.Names)
	c.Role, c.Note = table.RoleCategory, input.Count(len(levels.Names), "value")
	c.Release()
	f.graph.Categories = append(f.graph.Categories, data.CategoryColumn{Name: c.Name, Levels: levels.Names, Codes: codes})
	return f.job.Memory.Spend(4 * len(codes))
}

// fewLevels is the most values that a column may have to be taken for categories without a second look.
const fewLevels = 20

// isVaried reports whether values repeat so little that they may be quantities, and not codes.
func isVaried(levels, present int) bool { return levels > fewLevels && 4*levels > present }

const differentInEveryRow = "it is different in (nearly) every row"

func hardlyRepeats(levels, present int) bool {
	return levels == present && levels > 2 || levels > fewLevels && levels*10 > present*9
}

// whyNotCategories says why a text column cannot serve as a feature, if it cannot.
func whyNotCategories(levels, present int) string {
	switch {
	case levels == 0:
		return "empty"
	case levels > input.MaxLevels:
		return fmt.Sprintf("it has more than %d different values", input.MaxLevels)
	case hardlyRepeats(levels, present):
		return differentInEveryRow
	}
	return ""
}

// A table is taken for a bag of words if it has this many columns of numbers
// that are never negative or missing and mostly zero.
const minCountColumns = 64

// numberColumn is a column that has been read as numbers. NaN is missing.
type numberColumn struct {
	*table.Column
	sparse bool      // it is declared to hold counts, or could and is mostly zero
	binary bool      // every value is 0 or 1
	values []float64 // of every node; if sparse, of the nodes listed
	nodes  []int32
}

func (f *featureReader) readNumbers(c *table.Column, s number.Survey) error {
	values := naming.Pad(f.scratch[:0], f.graph.Nodes(), math.NaN())
	remedy := "correct it, or leave the cell blank"
	if !c.Declared {
		remedy = fmt.Sprintf("correct it, leave the cell blank, or use --categorical %[1]s or --ignore %[1]s", c.Flag())
	}
	if err := s.Read(f.sharedMark, remedy, func(row int, value float64) { values[row] = value }); err != nil {
		return err
	}
	s.WarnOfAmounts()
	read := numberColumn{Column: c, sparse: c.Kind == table.RoleCount, values: values}
	if !c.Declared {
		read.sparse, read.binary = profile(c, values)
	}
	cost := 8 * len(values)
	f.scratch = nil
	if read.sparse {
		read.compress()
		cost = len(read.nodes) * input.ValueCost
		f.scratch = values
	}
	f.numbers = append(f.numbers, read)
	return f.job.Memory.Spend(cost)
}

// profile reports whether values could be counts and are mostly zero, and
// whether all are 0 or 1. Nodes that the column's table lacks count as 0.
func profile(c *table.Column, values []float64) (sparse, binary bool) {
	nonzero := 0
	binary = true
	for node, value := range values {
		if value > 0 && value <= math.MaxFloat32 {
			nonzero++
			binary = binary && value == 1
		} else if value != 0 && !(math.IsNaN(value) && c.Line(node) == 0) {
			return false, false
		}
	}
	return nonzero*2 <= c.Len(), binary
}

// compress drops the zeros of a column that lists every node.
func (c *numberColumn) compress() {
	all := c.values
	c.values = nil
	for node, value := range all {
		if value != 0 {
			c.nodes = append(c.nodes, int32(node))
			c.values = append(c.values, value)
		}
	}
}

// placeNumbers keeps the sparse columns as counts if they are declared so or
// are many, and otherwise as ordinary numbers. A binary bag of words also takes
// the columns that are mostly ones: standardised apart, a few common words
// would outweigh all the others.
func (f *featureReader) placeNumbers() error {
	sparse := 0
	allBinary := true
	for _, c := range f.numbers {
		if c.sparse && !c.Declared {
			sparse++
			allBinary = allBinary && c.binary
		}
	}
	var words []string
	for _, c := range f.numbers {
		isWord := sparse >= minCountColumns && !c.Declared && (c.sparse || allBinary && c.binary)
		if isWord {
			words = append(words, c.Name)
		}
		if isWord || c.Kind == table.RoleCount {
			f.addCounts(c)
		} else if err := f.addNumbers(c); err != nil {
			return err
		}
	}
	if len(words) > 0 {
		slices.SortFunc(words, data.CompareNames)
		f.graph.Reading.Counts = slices.Concat(f.graph.Reading.Counts, words)
		f.job.Note("%s, mostly of zeros, were read as sparse counts", input.Count(len(words), "column"))
	}
	return nil
}

func (f *featureReader) addCounts(c numberColumn) {
	if !c.sparse {
		c.compress()
	}
	c.Role = table.RoleCount
	feature := f.counts.names.Code([]byte(c.Name))
	for i, node := range c.nodes {
		if !math.IsNaN(c.values[i]) {
			f.counts.add(node, feature)
			f.counts.values = append(f.counts.values, number.Single(c.values[i]))
		}
	}
}

func (f *featureReader) addNumbers(c numberColumn) error {
	values := c.values
	if c.sparse {
		if err := f.job.Memory.Spend(8 * f.graph.Nodes()); err != nil {
			return err
		}
		values = make([]float64, f.graph.Nodes())
		for i, node := range c.nodes {
			values[node] = c.values[i]
		}
	}
	c.Role = table.RoleNumber
	if blanks := floats.Count(math.IsNaN, values); blanks > 0 {
		c.Note = humanize.Comma(int64(blanks)) + " missing"
	}
	f.graph.Numbers = append(f.graph.Numbers, data.NumberColumn{Name: c.Name, Values: values})
	return nil
}
