package certify

import (
	"context"
	"encoding/json"
	"slices"
)

// Kind names a way to bound the error.
type Kind string

// kinds is every kind, in the order of a [Report]. Each is defined in its own file.
var kinds = []definition{holdoutKind, pacBayesKind, oneGraphKind, theorem6Kind, theorem5Kind}

// definition is all that the rest of the package knows of a kind.
type definition struct {
	kind      Kind
	title     string
	inputs    func() Inputs // empty, for decoding JSON
	certify   func(*certifier, context.Context) (Certificate, error)
	byDefault func(*certifier) bool // nil if it must be asked for

	// heldOut is true if the bound rests on labels that the model never saw. Any
	// other kind is refused unless every block of features is free of labels.
	heldOut bool
}

func always(*certifier) bool { return true }

// Inputs are a *HoldoutInputs, *TheoremInputs, *PACBayesInputs or
// *OneGraphInputs, according to the certificate's kind.
type Inputs interface{ inputs() }

// Kinds lists every kind, in the order of a [Report].
func Kinds() (all []Kind) {
	for _, d := range kinds {
		all = append(all, d.kind)
	}
	return all
}

// Title returns the kind's name for a heading, such as "Theorem 6".
func (k Kind) Title() string {
	if at := slices.Index(Kinds(), k); at >= 0 {
		return kinds[at].title
	}
	return string(k)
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
	if at := slices.Index(Kinds(), head.Kind); at >= 0 {
		c.Inputs = kinds[at].inputs()
	}
	type plain Certificate // without this method
	return json.Unmarshal(text, (*plain)(c))
}
