package model

import (
	"math"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
)

// values are what the data says of one node, by the name of a column or of a count.
type values struct {
	byName  map[string]string
	counts  []string          // the names of all counts, in canonical order
	origins map[string]string // the column of each feature
}

const blank = "blank"

// numberText writes a whole number in full, and any other to so many digits.
func numberText(x float64, digits int) string {
	switch {
	case math.IsNaN(x):
		return blank
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

func valuesOf(g *data.Graph, node int, origins map[string]string) values {
	v := values{map[string]string{}, g.Counts.Names, origins}
	for _, column := range g.Aggregates {
		v.byName[column.Name] = numberText(column.Values[node], 6)
	}
	for _, column := range g.Numbers {
		v.byName[column.Name] = numberText(column.Values[node], 10)
	}
	for _, column := range g.Categories {
		v.byName[column.Name] = blank
		if code := column.Codes[node]; code >= 0 {
			v.byName[column.Name] = column.Levels[code]
		}
	}
	if g.Counts.Start != nil {
		for at := g.Counts.Start[node]; at < g.Counts.Start[node+1]; at++ {
			v.byName[g.Counts.Names[g.Counts.Column[at]]] = strconv.FormatFloat(float64(g.Counts.Value[at]), 'g', -1, 32)
		}
	}
	if _, taken := v.byName[feature.DegreeName]; !taken && g.Times == nil { // with times, only the earlier edges count
		neighbours := 0
		for edge, source := range g.Edges.Source {
			if int(source) == node || int(g.Edges.Target[edge]) == node {
				neighbours++
			}
		}
		v.byName[feature.DegreeName] = strconv.Itoa(neighbours)
	}
	return v
}

// of returns the value behind a feature, or "".
func (v values) of(name string) string {
	if value, found := v.byName[name]; found {
		return value
	}
	if _, found := slices.BinarySearchFunc(v.counts, name, data.CompareNames); found {
		return "0"
	}
	if column, found := v.origins[name]; found {
		return v.byName[column]
	}
	return ""
}

// implied reports whether a feature's name already gives the value of its column.
func (v values) implied(name string) bool {
	column := v.origins[name]
	value := v.byName[column]
	return name == feature.LevelName(column, value) || value == blank && name == feature.BlankName(column)
}
