// Package format2 is the JSON object of a model file of format 2, which
// docs/model-file.md describes. It shares the types of format 1 that it leaves
// unchanged. Once released, never change a field, its tag or its place.
package format2

import "github.com/ballast-ml/ballast/model/internal/format1"

type Model struct {
	Fit
	Linear  *Fit     `json:"linear,omitempty"`
	Used    Used     `json:"used"`
	Profile *Profile `json:"profile,omitempty"`
}

type Profile struct {
	Nodes      int      `json:"nodes"`
	WithEdges  int      `json:"with_edges"`
	WithCounts int      `json:"with_counts"`
	Numbers    []Spread `json:"numbers,omitempty"`
	Aggregates []Spread `json:"aggregates,omitempty"`
	Weights    Spread   `json:"weights,omitzero"`
	Categories []Spread `json:"categories,omitempty"`
}

type Spread struct {
	Name    string    `json:"name,omitempty"`
	Rows    int       `json:"rows"`
	Blanks  int       `json:"blanks,omitempty"`
	Zeros   int       `json:"zeros,omitempty"`
	Deciles []float64 `json:"deciles,omitempty"`
}

type Used struct {
	format1.Used
	Added []byte `json:"added,omitempty"`
	Drawn *Drawn `json:"drawn,omitempty"`
}

type Drawn struct {
	Test   []byte `json:"test"`
	ByTime bool   `json:"by_time,omitempty"`
	Lowest []byte `json:"lowest"`
	Nodes  int32  `json:"nodes,omitempty"`
}

type Fit struct {
	Template    Template  `json:"template"`
	Omega       []float64 `json:"omega"`
	Kappa       float64   `json:"kappa"`
	Temperature float64   `json:"temperature"`
	Evidence    bool      `json:"evidence"`
	Tolerance   float64   `json:"tolerance,omitempty"`
	Training    Training  `json:"training"`
}

type Template struct {
	Classes   []string           `json:"classes"`
	EdgeTypes []format1.EdgeType `json:"edge_types"`
	Weighted  bool               `json:"weighted,omitempty"`
	Discount  float64            `json:"discount,omitempty"`
	Recipe    Recipe             `json:"recipe"`
	Hops      int                `json:"hops,omitempty"`
	Modulus   float64            `json:"modulus"`
}

type Recipe struct {
	Counts      []format1.Count     `json:"counts,omitempty"`
	Components  []format1.Component `json:"themes,omitempty"`
	Numbers     []Number            `json:"numbers,omitempty"`
	NumberScale float64             `json:"number_scale,omitempty"`
	Categories  []format1.Category  `json:"categories,omitempty"`
	Inductive   bool                `json:"inductive,omitempty"`
	Aggregates  []Number            `json:"aggregates,omitempty"`
	Scores      *Scores             `json:"scores,omitempty"`
}

type Number struct {
	format1.Number
	Quantiles []float64 `json:"quantiles,omitempty"`
}

// Scores hold their long arrays as bytes; see pack.go.
type Scores struct {
	Inputs    Recipe     `json:"inputs"`
	Tenths    [10][]byte `json:"tenths"`
	Spread    []int32    `json:"spread"`
	Plain     []int32    `json:"plain"`
	Edges     bool       `json:"edges"`
	Relations []Relation `json:"relations,omitempty"`
	Shares    []float64  `json:"shares,omitempty"`
	Reach     float64    `json:"reach,omitempty"`
	Forest    Forest     `json:"forest"`
	Messages  []Forest   `json:"messages,omitempty"`
	Logistic  [][]byte   `json:"logistic,omitempty"`
}

type Relation struct {
	Type      string `json:"type,omitempty"`
	Direction string `json:"direction,omitempty"`
	Weighted  bool   `json:"weighted,omitempty"`
}

type Forest struct {
	Cuts     [][]float32 `json:"cuts"`
	Boosters []Booster   `json:"boosters"`
}

type Booster struct {
	Base  []float32 `json:"base"`
	Trees []Tree    `json:"trees"`
}

type Tree struct {
	Nodes  []byte `json:"nodes"`
	Values []byte `json:"values"`
}

type Training struct {
	Loss        string         `json:"loss"`
	Penalty     string         `json:"penalty"`
	Lambda      float64        `json:"lambda"`
	Gamma       float64        `json:"gamma"`
	Radius      float64        `json:"radius,omitempty"`
	Balanced    bool           `json:"balanced,omitempty"`
	Seed        uint64         `json:"seed"`
	ClassCounts []int          `json:"class_counts"`
	Chosen      Trial          `json:"chosen"`
	Trials      []Trial        `json:"trials,omitempty"`
	Metric      string         `json:"metric,omitempty"`
	Structures  int            `json:"structures"`
	MarginLoss  float64        `json:"margin_loss"`
	Objective   float64        `json:"objective"`
	StopReason  string         `json:"stop_reason"`
	Converged   bool           `json:"converged"`
	Curve       []format1.Step `json:"curve"`
	Warnings    []string       `json:"warnings,omitempty"`
	Reading     Reading        `json:"reading"`
}

type Trial struct {
	format1.Trial
	Diagonal bool    `json:"diagonal,omitempty"`
	Discount float64 `json:"discount,omitempty"`
	Scores   bool    `json:"scores,omitempty"`
}

type Reading struct {
	format1.Reading
	Text      []string `json:"text,omitempty"`
	Dates     []string `json:"dates,omitempty"`
	Link      []string `json:"link,omitempty"`
	Time      string   `json:"time,omitempty"`
	DateOrder string   `json:"date_order,omitempty"`
	Derived   []string `json:"derived,omitempty"`
	Legacy    bool     `json:"legacy,omitempty"` // accepted, and ignored
}
