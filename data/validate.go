package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Validate reports the first way in which g breaks the rules of its fields:
// lengths, ranges and canonical order. It takes one pass over the arrays. A
// graph from a [Builder] or a reader is always valid.
func (g *Graph) Validate() error {
	if len(g.EdgeTypes) == 0 {
		return errors.New("the graph has no edge type; call Canonicalise, or set EdgeTypes to []EdgeType{{}}")
	}
	if err := cmp.Or(checkLength("Labels", len(g.Labels), g.Nodes()), g.checkShapes()); err != nil {
		return err
	}
	return cmp.Or(g.checkNames(), g.checkEdgeOrder(), g.Counts.checkOrder())
}

// checkShapes checks all that does not depend on order.
func (g *Graph) checkShapes() error {
	n := g.Nodes()
	if n == 0 {
		return errors.New("the graph has no nodes")
	}
	for _, split := range g.Splits {
		if split > Copy {
			return fmt.Errorf("the graph has the unknown split %d", split)
		}
	}
	if g.Splits != nil && len(g.Splits) != n {
		return checkLength("Splits", len(g.Splits), n)
	}
	if len(g.Examples) > 1 && g.ExampleOf == nil {
		return checkLength("ExampleOf", 0, n)
	}
	err := cmp.Or(
		checkCodes("InputOrder", g.InputOrder, n, 0, n),
		checkCodes("Labels", g.Labels, n, Unlabelled, len(g.Classes)),
		checkCodes("ExampleOf", g.ExampleOf, n, 0, len(g.Examples)),
		g.checkColumns(), g.Counts.checkShape(n), g.Omitted.check(n))
	if err != nil {
		return err
	}
	return g.checkEdges()
}

func checkLength(field string, got, want int) error {
	if got != want {
		return fmt.Errorf("the graph's %s has length %d, not %d", field, got, want)
	}
	return nil
}

// checkCodes accepts nil, or the given number of codes from low up to high.
func checkCodes(field string, codes []int32, length, low, high int) error {
	if codes == nil {
		return nil
	}
	for i, code := range codes {
		if int(code) < low || int(code) >= high {
			return fmt.Errorf("the graph's %s[%d] is %d, outside %d to %d", field, i, code, low, high-1)
		}
	}
	return checkLength(field, len(codes), length)
}

func (g *Graph) checkColumns() error {
	n := g.Nodes()
	if g.Times != nil && len(g.Times) != n {
		return checkLength("Times", len(g.Times), n)
	}
	for node, time := range g.Times {
		if math.IsNaN(time) || math.IsInf(time, 0) {
			return fmt.Errorf("node %q has the time %v; it must be finite", g.IDs[node], time)
		}
	}
	for _, column := range slices.Concat(g.Numbers, g.Aggregates) {
		if err := checkLength("column "+column.Name, len(column.Values), n); err != nil {
			return err
		}
		for node, value := range column.Values {
			if math.IsInf(value, 0) {
				return fmt.Errorf("feature %q of node %q is infinite; use NaN for a missing value", column.Name, g.IDs[node])
			}
		}
	}
	return checkCategories(slices.Concat(g.Categories, g.Links, g.Keys), n)
}

func checkCategories(columns []CategoryColumn, n int) error {
	for _, column := range columns {
		field := "column " + column.Name
		if err := cmp.Or(checkLength(field, len(column.Codes), n), checkCodes(field, column.Codes, n, -1, len(column.Levels))); err != nil {
			return err
		}
	}
	return nil
}

func (s Sparse) checkShape(nodes int) error {
	if len(s.Names)+len(s.Start)+len(s.Column)+len(s.Value) == 0 {
		return nil
	}
	err := cmp.Or(
		checkLength("Counts.Start", len(s.Start), nodes+1),
		checkLength("Counts.Value", len(s.Value), len(s.Column)),
		checkCodes("Counts.Column", s.Column, len(s.Column), 0, len(s.Names)))
	if err != nil {
		return err
	}
	if s.Start[0] != 0 || !slices.IsSorted(s.Start) || s.Start[nodes] != len(s.Column) {
		return fmt.Errorf("the graph's Counts.Start must rise from 0 to %d", len(s.Column))
	}
	for at, value := range s.Value {
		if !(math.Abs(float64(value)) <= math.MaxFloat32) {
			return fmt.Errorf("count feature %q has the value %v; it must be finite", s.Names[s.Column[at]], value)
		}
	}
	return nil
}

func (g *Graph) checkEdges() error {
	edges := g.Edges
	m := edges.Len()
	err := cmp.Or(
		checkLength("Edges.Target", len(edges.Target), m),
		checkCodes("Edges.Source", edges.Source, m, 0, g.Nodes()),
		checkCodes("Edges.Target", edges.Target, m, 0, g.Nodes()),
		checkCodes("Edges.Type", edges.Type, m, 0, len(g.EdgeTypes)))
	if err == nil && edges.Weight != nil {
		err = checkLength("Edges.Weight", len(edges.Weight), m)
	}
	if err != nil {
		return err
	}
	for e, source := range edges.Source {
		target := edges.Target[e]
		if weight := edges.weightOf(e); !(weight > 0 && weight <= math.MaxFloat32) {
			return fmt.Errorf("the edge from %q to %q has weight %v; it must be positive and finite", g.IDs[source], g.IDs[target], weight)
		}
		if g.ExampleOf != nil && g.ExampleOf[source] != g.ExampleOf[target] {
			return fmt.Errorf("the edge from %q to %q joins the separate graphs %q and %q",
				g.IDs[source], g.IDs[target], g.Examples[g.ExampleOf[source]], g.Examples[g.ExampleOf[target]])
		}
	}
	return nil
}

func (g *Graph) checkNames() error {
	var numbers, categories, types []string
	isNumber := map[string]bool{}
	for _, column := range g.Numbers {
		numbers = append(numbers, column.Name)
		isNumber[column.Name] = true
	}
	for _, column := range g.Categories {
		if isNumber[column.Name] {
			return fmt.Errorf("feature %q is both a number and a category", column.Name)
		}
		if err := checkAscending("category", column.Levels); err != nil {
			return err
		}
		categories = append(categories, column.Name)
	}
	for _, kind := range g.EdgeTypes {
		types = append(types, kind.Name)
	}
	return cmp.Or(checkAscending("node id", g.IDs), checkAscending("class", g.Classes), checkAscending("graph", g.Examples),
		checkAscending("feature", numbers), checkAscending("feature", categories), checkAscending("feature", g.Counts.Names),
		checkAscending("aggregate", namesOf(g.Aggregates)), checkAscending("edge type", types))
}

func checkAscending(what string, names []string) error {
	for i := 1; i < len(names); i++ {
		switch order := CompareNames(names[i-1], names[i]); {
		case order == 0:
			return fmt.Errorf("%s %q is repeated", what, names[i])
		case order > 0:
			return fmt.Errorf("%s %q is out of canonical order; call Canonicalise", what, names[i])
		}
	}
	return nil
}

func (g *Graph) checkEdgeOrder() error {
	edges := g.Edges
	for e, source := range edges.Source {
		target, kind := edges.Target[e], edges.typeOf(e)
		ordered := source < target || source > target && g.EdgeTypes[kind].Directed
		if e > 0 && cmp.Or(source-edges.Source[e-1], target-edges.Target[e-1], kind-edges.typeOf(e-1)) <= 0 {
			ordered = false
		}
		if !ordered {
			return fmt.Errorf("the edge from %q to %q is a self loop, a repeat or out of order; call Canonicalise", g.IDs[source], g.IDs[target])
		}
	}
	return nil
}

func (s Sparse) checkOrder() error {
	for node := 1; node < len(s.Start); node++ {
		for at := s.Start[node-1] + 1; at < s.Start[node]; at++ {
			if s.Column[at-1] >= s.Column[at] {
				return fmt.Errorf("the count features of node %d are repeated or out of order; call Canonicalise", node-1)
			}
		}
	}
	return nil
}
