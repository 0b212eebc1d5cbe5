// Package format3 is the JSON object of a model file of format 3, which
// docs/model-file.md describes. It shares the types of format 2 that it leaves
// unchanged. Once released, never change a field, its tag or its place.
package format3

import "github.com/ballast-ml/ballast/model/internal/format2"

type Model struct {
	Fit
	Linear  *Fit     `json:"linear,omitempty"`
	Used    Used     `json:"used"`
	Profile *Profile `json:"profile,omitempty"`
}

type Fit struct {
	format2.Fit
	Scores    *Scores   `json:"scores,omitempty"` // in place of those of the recipe
	Offsets   []float64 `json:"offsets,omitempty"`
	Derived   []Derived `json:"derived,omitempty"`   // in place of the names in the reading
	Tables    []Table   `json:"tables,omitempty"`    // of the reading
	EdgeTime  string    `json:"edge_time,omitempty"` // of the reading
	Refit     bool      `json:"refit,omitempty"`     // of the training
	Coupling  *Coupling `json:"coupling,omitempty"`  // of the training
	Uncoupled []int     `json:"uncoupled,omitempty"` // the settings with tables of 0: 0 is the chosen one, and the trials count from 1

	Clocks     map[string]string `json:"clocks,omitempty"`      // of the reading
	EarlyRules bool              `json:"early_rules,omitempty"` // of the reading
}

type Coupling struct {
	With    float64 `json:"with"`
	Without float64 `json:"without"`
}

type Profile struct {
	format2.Profile
	RareLevels map[string]RareShare `json:"rare_levels,omitempty"`
	RareCounts RareShare            `json:"rare_counts,omitzero"`
	RareEdges  RareShare            `json:"rare_edges,omitzero"`
}

type RareShare struct {
	Rare int `json:"rare"`
	Of   int `json:"of"`
}
