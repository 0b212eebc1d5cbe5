package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/format/internal/words"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// holdsPhrases reports whether a column is better read as words than as
// categories: most of its cells have several words, and they are not a few
// phrases that repeat.
func holdsPhrases(c *table.Column) bool {
	const fewSentences, sentence = 100, 4
	var levels naming.Index
	present, phrases, total := 0, 0, 0
	for _, cell := range c.Texts() {
		if naming.Missing(cell) {
			continue
		}
		length := words.Prose(cell)
		present++
		total += length
		if length > 1 {
			phrases++
		}
		if len(levels.Names) <= input.MaxLevels {
			levels.Code(cell)
		}
	}
	distinct := len(levels.Names)
	isLong := total >= sentence*present
	isDiverse := whyNotCategories(distinct, present) != "" || distinct > fewLevels && distinct*2 > present || distinct > fewSentences && isLong
	return (phrases*2 > present || isLong) && present > 0 && isDiverse
}

// mostHaveSpaces reports whether most values have several words, counting codes as words.
func mostHaveSpaces(values []string) bool {
	spaced := 0
	for _, value := range values {
		if strings.ContainsFunc(value, unicode.IsSpace) {
			spaced++
		}
	}
	return spaced*2 > len(values)
}

// readText gives each word of a cell the value 1 + ln(the times it occurs there).
func (f *featureReader) readText(c *table.Column) error {
	var vocabulary naming.Index
	var features, found []int32 // for each word of the vocabulary; the words of a cell
	for row, cell := range c.Texts() {
		if naming.Missing(cell) {
			continue
		}
		found = found[:0]
		cost := 0
		for word := range words.Of(cell, f.job.Reading.EarlyRules) {
			code := vocabulary.Code(word)
			if int(code) == len(features) {
				features = append(features, f.counts.names.Code([]byte(data.PartOf(c.Name, string(word)))))
				cost += input.NodeCost + 2*len(word)
			}
			found = append(found, features[code])
		}
		slices.Sort(found)
		times := 0
		for i, feature := range found {
			times++
			if i+1 == len(found) || found[i+1] != feature {
				f.counts.add(int32(row), feature)
				f.counts.values = append(f.counts.values, float32(1+math.Log(float64(times))))
				cost += input.ValueCost
				times = 0
			}
		}
		if err := cmp.Or(f.job.Context.Err(), f.job.Memory.Spend(cost)); err != nil {
			return err
		}
	}
	if !c.Declared {
		f.graph.Reading.Text = withName(f.graph.Reading.Text, c.Name)
		c.Table.Note("column %q holds phrases, so its words are counted; --ignore %s leaves it out", c.Name, c.Flag())
	}
	c.Role, c.Note = table.RoleText, input.Count(len(features), "word")
	c.Release()
	return nil
}

// withName returns a new list, in canonical order.
func withName(names []string, name string) []string {
	return slices.SortedFunc(slices.Values(append(slices.Clip(names), name)), data.CompareNames)
}
