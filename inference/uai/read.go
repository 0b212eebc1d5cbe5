package uai

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ballast-ml/ballast/inference"
)

const (
	mostVariables = 1 << 24
	mostStates    = 1 << 10
	mostFactors   = 1 << 26
	mostNumbers   = 1 << 27
)

// absent stands for a variable that a factor's scope lacks.
const absent = -1

// scope is the variables of a factor, in the file's order.
type scope struct{ first, second, edge int32 }

type reader struct {
	*scanner
	Model
	scopes []scope
	edges  map[[2]int32]int32 // by their ends, the lower first
}

// Read reads a MARKOV file. Factors over the same variables are multiplied. A
// fault in the file, or a model beyond the package's limits, is a [ParseError].
func Read(r io.Reader) (*Model, error) {
	file := reader{scanner: newScanner(r), edges: map[[2]int32]int32{}}
	for _, part := range []func(){file.readHeader, file.readScopes, file.readTables} {
		part()
		if file.err != nil {
			return nil, file.err
		}
	}
	file.pad()
	file.field.Rho = inference.BetheNumbers(len(file.edges))
	return &Model{states: file.states, field: file.field}, nil
}

func (r *reader) readHeader() {
	word := r.word()
	if strings.EqualFold(word, "BAYES") {
		r.fail("this is a BAYES network; if no variable has two parents, change that word to MARKOV")
	} else if !strings.EqualFold(word, "MARKOV") {
		r.unexpected(word, "MARKOV, the first word of a UAI model")
	}
	r.field.Nodes = r.integer("the number of variables", 1, mostVariables)
	for r.err == nil && len(r.states) < r.field.Nodes {
		states := r.integer("a variable's number of states", 1, mostStates)
		r.states = append(r.states, states)
		r.field.States = max(r.field.States, states)
	}
	r.checkSize()
}

func (r *reader) checkSize() {
	states := int64(r.field.States)
	if (int64(r.field.Nodes)+int64(len(r.edges))*states)*states > mostNumbers {
		r.fail("%d variables and %d pairs, padded to %d states, need more than the limit of %d numbers",
			r.field.Nodes, len(r.edges), states, mostNumbers)
	}
}

func (r *reader) readScopes() {
	r.eachFactor(r.integer("the number of factors", 0, mostFactors), func(int) { r.readScope() })
}

// eachFactor reads a part of each factor, and names the factor in a fault.
func (r *reader) eachFactor(factors int, read func(factor int)) {
	for factor := 0; r.err == nil && factor < factors; factor++ {
		read(factor)
		if fault, ok := errors.AsType[*ParseError](r.err); ok {
			fault.Cause = fmt.Sprintf("factor %d (counting from 0): %s", factor, fault.Cause)
		}
	}
}

func (r *reader) readScope() {
	size := r.integer("its number of variables", 0, mostVariables)
	if size > 2 {
		r.fail("it is over %d variables, but only pairwise models, with at most 2 in each factor, are supported", size)
		return
	}
	variables := [2]int32{absent, absent}
	for place := range size {
		variables[place] = int32(r.integer("a variable", 0, r.field.Nodes-1))
	}
	s := scope{variables[0], variables[1], absent}
	if size == 2 {
		if s.first == s.second {
			r.fail("it names variable %d twice", s.first)
		}
		ends := [2]int32{min(s.first, s.second), max(s.first, s.second)}
		edge, known := r.edges[ends]
		if !known {
			edge = int32(len(r.edges))
			r.edges[ends] = edge
			r.field.Source, r.field.Target = append(r.field.Source, ends[0]), append(r.field.Target, ends[1])
			r.field.TableOf = append(r.field.TableOf, edge)
		}
		s.edge = edge
	}
	r.scopes = append(r.scopes, s)
	r.checkSize()
}

func (r *reader) readTables() {
	states := r.field.States
	r.field.Node = make([]float64, r.field.Nodes*states)
	r.field.Tables = make([]float64, len(r.edges)*states*states)
	r.eachFactor(len(r.scopes), func(factor int) { r.readTable(r.scopes[factor]) })
	if word := r.word(); word != "" {
		r.unexpected(word, "the end of the file after the last factor's table")
	}
}

// readTable reads entries in which the scope's last variable varies fastest.
func (r *reader) readTable(s scope) {
	states := r.field.States
	rows, columns := r.statesOf(s.first), r.statesOf(s.second)
	entries := r.integer("the size of its table", rows*columns, rows*columns)
	for entry := 0; r.err == nil && entry < entries; entry++ {
		row, column := entry/columns, entry%columns
		value := r.logarithm()
		switch {
		case s.first == absent: // a constant, which the first variable carries
			for state := range states {
				r.field.Node[state] += value
			}
		case s.second == absent:
			r.field.Node[int(s.first)*states+row] += value
		case s.first < s.second:
			r.field.Table(int(s.edge))[row*states+column] += value
		default:
			r.field.Table(int(s.edge))[column*states+row] += value
		}
	}
}

func (r *reader) statesOf(variable int32) int {
	if variable == absent {
		return 1
	}
	return r.states[variable]
}

// pad forbids the states that a variable lacks. In a table they repeat the last
// real row and column, so that padding does not make an edge look stronger.
func (r *reader) pad() {
	states := r.field.States
	for variable, own := range r.states {
		for state := own; state < states; state++ {
			r.field.Node[variable*states+state] = math.Inf(-1)
		}
	}
	for edge, source := range r.field.Source {
		table := r.field.Table(edge)
		rows, columns := r.states[source], r.states[r.field.Target[edge]]
		for entry := range table {
			table[entry] = table[min(entry/states, rows-1)*states+min(entry%states, columns-1)]
		}
	}
}
