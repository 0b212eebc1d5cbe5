package uai

import (
	"io"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/inference"
)

// number is a whole number and its place in a file.
type number struct {
	position
	value int
}

// ReadEvidence replaces the network's evidence. The file
// gives the number of observed variables, then each variable and its
// state. In the older layout the number of samples comes first, and must be 1.
// After an error the network is unchanged.
func (n *Network) ReadEvidence(r io.Reader) error {
	s := newScanner(r)
	var numbers []number
	for word := s.word(); word != ""; word = s.word() {
		value, err := strconv.Atoi(word)
		if err != nil || value < 0 {
			s.unexpected(word, "a whole number of 0 or more")
		} else if len(numbers) == 2+4*len(n.States) {
			s.fail("too many numbers for one sample of this model's variables; give one sample in each file")
		}
		numbers = append(numbers, number{s.position, value})
	}
	if s.err != nil {
		return s.err
	}
	if len(numbers) == 0 {
		return position{1, 1}.fault("the evidence file is empty; write 0 to observe nothing")
	}
	// A file in the newer layout has an odd length, and one in the older layout an even length.
	if len(numbers)%2 == 0 && numbers[0].value == 1 {
		numbers = numbers[1:]
	}
	count, pairs := numbers[0], numbers[1:]
	if len(pairs)%2 != 0 || len(pairs)/2 != count.value {
		return count.fault("expected %d pairs of a variable and its state, found %d numbers; a file may hold only one sample",
			count.value, len(pairs))
	}
	evidence := slices.Repeat([]int32{inference.Free}, len(n.States))
	for pair := range slices.Chunk(pairs, 2) {
		variable, state := pair[0].value, pair[1].value
		switch {
		case variable >= len(n.States):
			return pair[0].fault("there is no variable %d; the model's are 0 to %d", variable, len(n.States)-1)
		case state >= n.States[variable]:
			return pair[1].fault("variable %d has no state %d; its states are 0 to %d", variable, state, n.States[variable]-1)
		case evidence[variable] != inference.Free && int(evidence[variable]) != state:
			return pair[1].fault("variable %d is observed as both %d and %d", variable, evidence[variable], state)
		}
		evidence[variable] = int32(state)
	}
	n.Evidence = evidence
	return nil
}
