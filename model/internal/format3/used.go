package format3

import "github.com/ballast-ml/ballast/model/internal/format2"

// Used holds hashes of eight bytes each, in ascending order.
type Used struct {
	Train      []byte  `json:"train"`
	Validation []byte  `json:"validation"`
	Added      []byte  `json:"added,omitempty"`
	Roster     *Roster `json:"roster,omitempty"`
	Rows       Rows    `json:"rows,omitzero"`

	Horizon *float64 `json:"horizon,omitempty"`
}

type Roster struct {
	Nodes  int    `json:"nodes"`
	Drawn  bool   `json:"drawn,omitempty"`
	ByTime bool   `json:"by_time,omitempty"`
	Test   []byte `json:"test,omitempty"`
	Copies []byte `json:"copies,omitempty"`
	Others []byte `json:"others,omitempty"`
	Sum    uint64 `json:"sum,omitempty,string"`
	Lowest []byte `json:"lowest,omitempty"`
}

type Rows struct {
	Unique   []byte `json:"unique,omitempty"`
	Twice    int    `json:"twice,omitempty"`
	Numbered []byte `json:"numbered,omitempty"`
}

// upgradeUsed keeps what format 2 knew of the graph: the test nodes that training drew,
// or else only the number of nodes.
func upgradeUsed(u format2.Used, profile *format2.Profile) Used {
	used := Used{Train: u.Train, Validation: u.Validation, Added: u.Added}
	labels := (len(u.Train) + len(u.Validation)) / 8
	if d := u.Drawn; d != nil {
		used.Roster = &Roster{Nodes: int(d.Nodes), Drawn: true, ByTime: d.ByTime, Test: d.Test, Lowest: d.Lowest}
	} else if profile != nil && profile.Nodes >= labels {
		used.Roster = &Roster{Nodes: profile.Nodes}
	}
	return used
}
