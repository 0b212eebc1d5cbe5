package certify

import (
	"context"
	"encoding/json"
	"slices"
)

// Kind names a way to bound the error.
type Kind string

// kinds is every kind, in the order of a [Report]. Each is defined in its own file.
var kinds = []definition{holdoutKind, pacBayesKind, oneGraphKind, theorem6Kind, theorem5Kind, selectiveKind, setsKind, precisionKind, recallKind}

// definition is all that the rest of the package knows of a kind.
type definition struct {
	kind      Kind
	title     string
	inputs    func() Inputs // empty, for decoding JSON
	certify   func(*certifier, context.Context) (Certificate, error)
	byDefault func(*certifier) bool // nil if it must be asked for

	// rate is nil unless the kind is a decision. It returns the option that asks for it.
	rate func(Options) float64
	flag string // the name of that option in the ballast command

	// heldOut is true if the bound rests on labels that the model never saw. Any
	// other kind is refused unless every block of features is free of labels.
	heldOut bool

	// oneField is true if the proof rests on the stability of marginal inference, and so does not cover inference in time order.
	oneField bool
}

func always(*certifier) bool { return true }

// Inputs are a *HoldoutInputs, *TheoremInputs, *PACBayesInputs, *OneGraphInputs
// or *DecisionInputs, according to the certificate's kind.
type Inputs interface{ inputs() }

// Kinds lists the kinds that bound the error of every prediction, in the order of a [Report].
func Kinds() []Kind { return slices.DeleteFunc(allKinds(), Kind.Decides) }

// DecisionKinds lists the other kinds. Each is asked for by its rate in the [Options].
func DecisionKinds() []Kind {
	return slices.DeleteFunc(allKinds(), func(k Kind) bool { return !k.Decides() })
}

func allKinds() (all []Kind) {
	for _, d := range kinds {
		all = append(all, d.kind)
	}
	return all
}

// Title returns the kind's name for a heading, such as "Theorem 6".
func (k Kind) Title() string {
	if at := slices.Index(allKinds(), k); at >= 0 {
		return kinds[at].title
	}
	return string(k)
}

// Decides reports whether the kind certifies a decision for each node.
func (k Kind) Decides() bool {
	at := slices.Index(allKinds(), k)
	return at >= 0 && kinds[at].rate != nil
}

// MarshalJSON writes null for no kind.
func (k Kind) MarshalJSON() ([]byte, error) {
	if k == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(k))
}

// UnmarshalJSON gives the inputs the type that suits the kind.
func (c *Certificate) UnmarshalJSON(text []byte) error {
	var head struct{ Kind Kind }
	if err := json.Unmarshal(text, &head); err != nil {
		return err
	}
	if at := slices.Index(allKinds(), head.Kind); at >= 0 {
		c.Inputs = kinds[at].inputs()
	}
	type plain Certificate // without this method
	return json.Unmarshal(text, (*plain)(c))
}
