package uai

import (
	"bufio"
	"fmt"
	"io"
	"math"
)

// WriteMarginals writes a MAR result: the number of variables, then each
// one's number of states and probabilities.
func WriteMarginals(w io.Writer, marginals [][]float64) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "MAR\n%d", len(marginals))
	for _, marginal := range marginals {
		fmt.Fprintf(out, " %d", len(marginal))
		for _, probability := range marginal {
			fmt.Fprintf(out, " %g", probability)
		}
	}
	fmt.Fprintln(out)
	return out.Flush()
}

// WriteMAP writes a MAP result: the number of variables, then each one's state.
func WriteMAP(w io.Writer, states []int32) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "MAP\n%d", len(states))
	for _, state := range states {
		fmt.Fprintf(out, " %d", state)
	}
	fmt.Fprintln(out)
	return out.Flush()
}

// WritePartition writes a PR result. It takes the natural logarithm of the
// partition function, and writes the base-10 logarithm that the format uses.
func WritePartition(w io.Writer, logPartition float64) error {
	_, err := fmt.Fprintf(w, "PR\n%g\n", logPartition/math.Ln10)
	return err
}
