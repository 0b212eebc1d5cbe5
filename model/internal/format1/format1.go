// Package format1 is the JSON object of a model file of format 1, which
// docs/model-file.md describes. The format is released: never change a field, its
// tag or its place.
package format1

type Model struct {
	Template    Template  `json:"template"`
	Omega       []float64 `json:"omega"`
	Kappa       float64   `json:"kappa"`
	Temperature float64   `json:"temperature"`
	Evidence    bool      `json:"evidence"`
	Training    Training  `json:"training"`
	Used        Used      `json:"used"`
}

type Template struct {
	Classes   []string   `json:"classes"`
	EdgeTypes []EdgeType `json:"edge_types"`
	Weighted  bool       `json:"weighted,omitempty"`
	Recipe    Recipe     `json:"recipe"`
	Hops      int        `json:"hops,omitempty"`
	Modulus   float64    `json:"modulus"`
}

type EdgeType struct {
	Name     string `json:"name"`
	Directed bool   `json:"directed"`
}

type Recipe struct {
	Counts      []Count     `json:"counts,omitempty"`
	Components  []Component `json:"themes,omitempty"`
	Numbers     []Number    `json:"numbers,omitempty"`
	NumberScale float64     `json:"number_scale,omitempty"`
	Categories  []Category  `json:"categories,omitempty"`
	Inductive   bool        `json:"inductive,omitempty"`
}

type Count struct {
	Name   string  `json:"name"`
	Rarity float64 `json:"rarity"`
	Column bool    `json:"column,omitempty"`
}

type Component struct {
	Loadings []float32 `json:"loadings"`
	Mean     float64   `json:"mean"`
}

type Number struct {
	Name      string    `json:"name"`
	Mean      float64   `json:"mean"`
	Deviation float64   `json:"deviation"`
	Knots     []float64 `json:"bends,omitempty"`
	Flagged   bool      `json:"flagged,omitempty"`
}

type Category struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels"`
}

type Training struct {
	Loss        string   `json:"loss"`
	Penalty     string   `json:"penalty"`
	Lambda      float64  `json:"lambda"`
	Gamma       float64  `json:"gamma"`
	Radius      float64  `json:"radius,omitempty"`
	Balanced    bool     `json:"balanced,omitempty"`
	Seed        uint64   `json:"seed"`
	ClassCounts []int    `json:"class_counts"`
	Chosen      Trial    `json:"chosen"`
	Trials      []Trial  `json:"trials,omitempty"`
	Metric      string   `json:"metric,omitempty"`
	Structures  int      `json:"structures"`
	MarginLoss  float64  `json:"margin_loss"`
	Objective   float64  `json:"objective"`
	StopReason  string   `json:"stop_reason"`
	Converged   bool     `json:"converged"`
	Curve       []Step   `json:"curve"`
	Warnings    []string `json:"warnings,omitempty"`
	Reading     Reading  `json:"reading"`
}

type Trial struct {
	Strength   float64 `json:"strength"`
	Modulus    float64 `json:"modulus"`
	Hops       int     `json:"hops"`
	Components bool    `json:"themes"`
	Knots      bool    `json:"bends"`
	Folds      int     `json:"folds"`
	Potts      bool    `json:"potts"`
	Evidence   bool    `json:"evidence"`
	Score      float64 `json:"score"`
	LogLoss    float64 `json:"log_loss"`
}

type Step struct {
	Stage     int     `json:"stage"`
	Objective float64 `json:"objective"`
	Kappa     float64 `json:"kappa"`
}

type Reading struct {
	Directed        bool              `json:"directed,omitempty"`
	ID              string            `json:"id,omitempty"`
	Label           string            `json:"label,omitempty"`
	Split           string            `json:"split,omitempty"`
	Example         string            `json:"example,omitempty"`
	Source          string            `json:"source,omitempty"`
	Target          string            `json:"target,omitempty"`
	EdgeType        string            `json:"edge_type,omitempty"`
	EdgeWeight      string            `json:"edge_weight,omitempty"`
	Ignore          []string          `json:"ignore,omitempty"`
	Numeric         []string          `json:"numeric,omitempty"`
	Categorical     []string          `json:"categorical,omitempty"`
	Counts          []string          `json:"counts,omitempty"`
	Decimal         string            `json:"decimal,omitempty"`
	UnlabelledAs    string            `json:"unlabelled_as,omitempty"`
	Unlabelled      []string          `json:"unlabelled,omitempty"`
	SameClass       map[string]string `json:"same_class,omitempty"`
	AddMissingNodes bool              `json:"add_missing_nodes,omitempty"`
	SplitIndex      int               `json:"split_index,omitempty"`
}

// Used holds hashes of ids, eight bytes each, in ascending order.
type Used struct {
	Train      []byte `json:"train"`
	Validation []byte `json:"validation"`
}
