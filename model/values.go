package model

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data"
)

// values are what the data says of one node, by the name of a column or of a count.
type values struct {
	byName map[string]string
	counts []string // the names of all counts, in canonical order
}

const (
	blank      = "blank"
	degreeName = "number of edges" // of the column that learned scores make of it
)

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

func valuesOf(g *data.Graph, node int) values {
	v := values{map[string]string{}, g.Counts.Names}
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
	if _, taken := v.byName[degreeName]; !taken && g.Times == nil { // with times, only the earlier edges count
		neighbours := 0
		for edge, source := range g.Edges.Source {
			if int(source) == node || int(g.Edges.Target[edge]) == node {
				neighbours++
			}
		}
		v.byName[degreeName] = strconv.Itoa(neighbours)
	}
	return v
}

// of returns the value behind a feature, or "". A level, a spline's knot and a flag
// for blanks are named by their column and a suffix.
func (v values) of(feature string) string {
	if value, found := v.byName[feature]; found {
		return value
	}
	if _, found := slices.BinarySearchFunc(v.counts, feature, data.CompareNames); found {
		return "0"
	}
	for end := len(feature) - 1; end > 0; end-- {
		suffix := feature[end:]
		value, found := v.byName[feature[:end]]
		if found && (suffix[0] == '=' || suffix == " missing" || strings.HasPrefix(suffix, " above ")) {
			return value
		}
	}
	return ""
}
