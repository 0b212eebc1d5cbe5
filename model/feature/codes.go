package feature

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/idset"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Code is the target encoding of a category of many levels, or of a pair of them.
// It is a table, so a new row needs no other row; but see [Plan.ReadsRareCodes].
type Code struct {
	Columns []string  // one category, or two
	Keys    idset.Set // the hashes of the values that enough training labels have

	// Entries has for each key a row for the nodes of no fold, and then one for each fold, which
	// is made without that fold's labels. A row is ln(1 + other training rows), and then for each
	// class logit(share) - logit(prior), all in quarters. Any other value gets zeros.
	Entries []int8
}

// CodeFolds is how many folds of the labels a [Code] is cross-fitted over.
const CodeFolds = 10

// sharedClasses returns the first class that has a column of shares. Of two, the second says it all.
func sharedClasses(classes int) (first int) {
	if classes == 2 {
		return 1
	}
	return 0
}

// codeWidth returns the number of columns of each code.
func codeWidth(classes int) int { return 1 + classes - sharedClasses(classes) }

func (c Code) check(r Recipe, classes int) error {
	unknown := func(name string) bool {
		return !slices.ContainsFunc(r.Categories, func(category Category) bool { return category.Name == name })
	}
	if len(c.Columns) == 0 || slices.ContainsFunc(c.Columns, unknown) || len(c.Entries) != len(c.Keys)*(CodeFolds+1)*codeWidth(classes) {
		return fmt.Errorf("the code of %q does not match its categories and classes", c.Columns)
	}
	return nil
}

func (n namer) codes() (names []string) {
	for _, code := range n.plan.Codes {
		rows := "rows with the same " + strings.Join(code.Columns, PairedWith)
		names = append(names, "number of "+rows)
		for _, class := range n.classes[sharedClasses(len(n.classes)):] {
			names = append(names, "share labelled "+class+" among "+rows)
		}
	}
	return names
}

func (p *Program) codeRows() *neighbour.Expr {
	in, width := p.inputs, codeWidth(len(p.inputs.Classes))
	return &neighbour.Expr{Width: width * len(p.plan.Codes), Term: func(dst product.Dense) {
		keys := seq.Map(p.plan.Codes, func(c Code) codeKeys { return in.keysOf(c.Columns) })
		in.Team.Run(len(keys), func(_, nth int) {
			in.lookUp(dst, nth*width, keys[nth], p.plan.Codes[nth])
			if p.plan.ReadsRareCodes() && in.Graph.Times == nil {
				in.recount(dst, nth*width, keys[nth], p.plan.CodePrior)
			}
		})
	}}
}

// lookUp copies a code's rows to the columns of dst that start at first, which must be zero.
func (in *Inputs) lookUp(dst product.Dense, first int, keys codeKeys, code Code) {
	width := codeWidth(len(in.Classes))
	for node, fold := range in.Labels.Fold {
		key, present := keys.of(node)
		if place, found := slices.BinarySearch(code.Keys, key); present && found {
			row := place*(CodeFolds+1) + 1 + int(fold)
			widen(dst.Row(node)[first:], code.Entries[row*width:][:width])
		}
	}
}

func widen(dst []float32, entries []int8) {
	for at, entry := range entries {
		dst[at] = float32(entry)
	}
}

// hashedColumn is a category of a graph, with the hash of each level.
type hashedColumn struct {
	codes  []int32
	hashes []uint64
}

// codeKeys are the columns of a code.
type codeKeys []hashedColumn

// keysOf takes categories of the recipe, which the graph is known to have.
func (in *Inputs) keysOf(names []string) codeKeys {
	if in.hashed == nil {
		in.hashed = map[string]hashedColumn{}
	}
	return seq.Map(names, func(name string) hashedColumn {
		if _, found := in.hashed[name]; !found {
			at := slices.IndexFunc(in.Graph.Categories, func(column data.CategoryColumn) bool { return column.Name == name })
			column := in.Graph.Categories[at]
			in.hashed[name] = hashedColumn{column.Codes, seq.Map(column.Levels, data.HashID)}
		}
		return in.hashed[name]
	})
}

// of returns the hash of a node's value, unless a part of it is blank. Model files store these hashes.
func (k codeKeys) of(node int) (key uint64, present bool) {
	const odd = 0x9e3779b97f4a7c15
	for _, column := range k {
		level := column.codes[node]
		if level < 0 {
			return 0, false
		}
		key = key*odd + column.hashes[level]
	}
	return key, true
}
