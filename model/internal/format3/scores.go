package format3

import "github.com/ballast-ml/ballast/model/internal/format2"

// Scores hold their long arrays as bytes, as in format 2.
type Scores struct {
	Inputs   format2.Recipe   `json:"inputs"`
	Tenths   [10][]byte       `json:"tenths"`
	Plan     Plan             `json:"plan"`
	Shares   []float64        `json:"shares,omitempty"`
	Reach    float64          `json:"reach,omitempty"`
	Forest   format2.Forest   `json:"forest"`
	Messages []format2.Forest `json:"messages,omitempty"`
	Logistic [][]byte         `json:"logistic,omitempty"`
	Identity *Identity        `json:"identity,omitempty"`

	Loadings []Grid `json:"loadings,omitempty"` // by component, in place of those of the inputs
	Counts   []Grid `json:"counts,omitempty"`   // by fold: the linear score's rows for the counts, which Logistic then lacks
}

type Identity struct {
	IDs      []byte   `json:"ids"`
	Rarity   []byte   `json:"rarity"`
	Logistic [][]byte `json:"logistic"`
}

type Code struct {
	Columns []string `json:"columns"`
	Keys    []byte   `json:"keys"`
	Entries []byte   `json:"entries"`
}

type Plan struct {
	Aggregated []int32   `json:"aggregated"`
	Plain      []int32   `json:"plain"`
	Groups     []Group   `json:"groups"`
	Codes      []Code    `json:"codes,omitempty"`
	CodePrior  []float64 `json:"code_prior,omitempty"`
}

type Group struct {
	Source    string  `json:"source"`
	Hops      int     `json:"hops,omitempty"`
	Reduce    string  `json:"reduce,omitempty"`
	EdgeType  *string `json:"edge_type,omitempty"`
	Direction string  `json:"direction,omitempty"`
	Weighted  bool    `json:"weighted,omitempty"`
}

func upgradeScores(s *format2.Scores) *Scores {
	if s == nil {
		return nil
	}
	return &Scores{
		Inputs: s.Inputs, Tenths: s.Tenths, Plan: Plan{Aggregated: s.Spread, Plain: s.Plain, Groups: impliedGroups(s)}, Shares: s.Shares, Reach: s.Reach,
		Forest: s.Forest, Messages: s.Messages, Logistic: s.Logistic,
	}
}

// impliedGroups writes out the order of the trees' columns in format 2, which stored no plan.
func impliedGroups(s *format2.Scores) []Group {
	const mostAggregated = 64
	groups := []Group{{Source: "own"}, {Source: "plain"}}
	if !s.Edges {
		return groups
	}
	width := len(s.Spread) + 2
	groups = append(groups, Group{Source: "own", Hops: 1, Reduce: "mean"})
	if width <= mostAggregated {
		groups = append(groups, Group{Source: "own", Hops: 2, Reduce: "mean"})
	}
	if width <= mostAggregated && len(s.Inputs.Numbers) > 0 {
		groups = append(groups, Group{Source: "own", Hops: 1, Reduce: "least"}, Group{Source: "own", Hops: 1, Reduce: "greatest"})
	}
	if s.Shares != nil {
		groups = append(groups, Group{Source: "labels", Hops: 1, Reduce: "mean"}, Group{Source: "labels", Hops: 2, Reduce: "out-of-fold mean"})
	}
	for _, r := range s.Relations {
		group := Group{Source: "own", Hops: 1, Reduce: "mean", Weighted: r.Weighted}
		if !r.Weighted {
			group.EdgeType, group.Direction = &r.Type, r.Direction
		}
		if width*len(s.Relations) <= 2*mostAggregated {
			groups = append(groups, group)
		}
		if s.Shares != nil {
			group.Source = "labels"
			groups = append(groups, group)
		}
	}
	return groups
}
