package uai

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
)

const (
	mostVariables = 1 << 24
	mostStates    = 1 << 16
	mostFactors   = 1 << 26
)

type reader struct {
	*scanner
	Network
	pairwise bool // no factor may be over more than two variables
	bayes    bool
	numbers  int      // that the states and the scopes so far call for
	latest   []int    // for each variable, how many scopes had been begun when one last named it
	sized    position // of the last word that the network's size depends on
}

// ReadNetwork reads a MARKOV or a BAYES file. A fault in the file, or a network beyond
// the package's limits, is a [ParseError]. Sizes are checked before any table is made.
func ReadNetwork(r io.Reader) (*Network, error) {
	return (&reader{scanner: newScanner(r)}).readAll()
}

// Read reads a file whose factors are over at most two variables, as a field with rho = 1.
// Factors over the same variables are multiplied, and every variable is padded with forbidden
// states to the largest number. For evidence or another entropy, use [ReadNetwork] and
// [factor.Graph.Field].
func Read(r io.Reader) (inference.Field, error) {
	file := reader{scanner: newScanner(r), pairwise: true}
	network, err := file.readAll()
	if err != nil {
		return inference.Field{}, err
	}
	field, err := network.Field(0)
	if err != nil {
		return inference.Field{}, file.sized.fault("%v", err)
	}
	return field, nil
}

func (r *reader) readAll() (*Network, error) {
	for _, part := range []func(){r.readHeader, r.readScopes, r.readTables} {
		part()
		if r.err != nil {
			return nil, r.err
		}
	}
	if r.bayes {
		r.checkConditionals()
	}
	return new(r.Network), nil
}

func (r *reader) readHeader() {
	word := r.word()
	r.bayes = strings.EqualFold(word, "BAYES")
	if !r.bayes && !strings.EqualFold(word, "MARKOV") {
		r.unexpected(word, "MARKOV or BAYES, the first word of a UAI model")
	}
	variables := r.integer("the number of variables", 1, mostVariables)
	for r.err == nil && len(r.States) < variables {
		states := r.integer("a variable's number of states", 1, mostStates)
		r.States = append(r.States, states)
		r.numbers += states
		if r.numbers > factor.MaxEntries {
			r.fail("the variables have more states than the limit of %d in all", factor.MaxEntries)
		}
	}
	r.latest = make([]int, len(r.States))
}

func (r *reader) readScopes() {
	r.eachFactor(r.integer("the number of factors", 0, mostFactors), func(int) { r.readScope() })
	r.sized = r.position
}

// eachFactor reads a part of each factor, and names the factor in a fault.
func (r *reader) eachFactor(factors int, read func(index int)) {
	for index := 0; r.err == nil && index < factors; index++ {
		read(index)
		if fault, ok := errors.AsType[*ParseError](r.err); ok {
			fault.Cause = fmt.Sprintf("factor %d (counting from 0): %s", index, fault.Cause)
		}
	}
}

func (r *reader) readScope() {
	size := r.integer("its number of variables", 0, mostVariables)
	if r.pairwise && size > 2 {
		r.fail("it is over %d variables, and a pairwise model has at most 2 in each factor; use ReadNetwork", size)
	}
	var scope []int32
	for r.err == nil && len(scope) < size {
		variable := r.integer("a variable", 0, len(r.States)-1)
		if r.latest[variable] > len(r.Factors) {
			r.fail("it names variable %d twice", variable)
		}
		r.latest[variable] = len(r.Factors) + 1
		scope = append(scope, int32(variable))
	}
	entries := r.entries(scope)
	if entries > float64(factor.MaxEntries-r.numbers) {
		r.fail("its table over %d variables is too large to hold: with it the model passes the limit of %d numbers (1 GiB)", size, factor.MaxEntries)
		return
	}
	r.numbers += int(entries)
	r.Factors = append(r.Factors, factor.Factor{Scope: scope})
}

// entries returns the size of a scope's table, as a float so that it cannot wrap around.
func (r *reader) entries(scope []int32) float64 {
	entries := 1.0
	for _, variable := range scope {
		entries *= float64(r.States[variable])
	}
	return entries
}

func (r *reader) readTables() {
	r.eachFactor(len(r.Factors), func(index int) { r.readTable(&r.Factors[index]) })
	if word := r.word(); word != "" {
		r.unexpected(word, "the end of the file after the last factor's table")
	}
}

// readTable lets a large table grow as it is read, since the file may end long before it does.
func (r *reader) readTable(f *factor.Factor) {
	const trusted = 1 << 16
	entries := int(r.entries(f.Scope))
	r.integer("the size of its table", entries, entries)
	f.Scores = make([]float64, 0, min(entries, trusted))
	for r.err == nil && len(f.Scores) < entries {
		f.Scores = append(f.Scores, r.logarithm())
	}
}

// checkConditionals warns of the first table of a BAYES file that is not a distribution of its last variable.
func (r *reader) checkConditionals() {
	for index, f := range r.Factors {
		if len(f.Scope) == 0 {
			continue
		}
		child := f.Scope[len(f.Scope)-1]
		sum := strayTotal(f.Scores, r.States[child], 1)
		if sum == 0 {
			continue
		}
		warning := fmt.Sprintf("factor %d (counting from 0) sums to %.3g over its last variable, %d, which in a BAYES file is the child; the tables are multiplied as they stand", index, sum, child)
		if strayTotal(f.Scores, r.States[child], len(f.Scores)/r.States[child]) == 0 {
			warning += ". It would sum to 1 if its first variable changed fastest, but in the UAI format the last does; write the entries in that order"
		}
		r.Warnings = append(r.Warnings, warning)
		return
	}
}

// strayTotal returns the first sum over a variable that is not 1, or 0 if there is none. The variable's states
// lie a stride apart. A sum of 0 passes, since files use it for parents that cannot occur.
func strayTotal(scores []float64, states, stride int) float64 {
	const slack = 0.01
	for block := range slices.Chunk(scores, states*stride) {
		for first := range stride {
			sum := 0.0
			for state := range states {
				sum += math.Exp(block[first+state*stride])
			}
			if sum > 0 && math.Abs(sum-1) > slack {
				return sum
			}
		}
	}
	return 0
}
