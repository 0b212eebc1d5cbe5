package provenance

import (
	"cmp"
	"errors"

	"github.com/ballast-ml/ballast/model/internal/format3"
	"github.com/ballast-ml/ballast/model/internal/idset"
)

// Encode returns the record as a model file holds it.
func (rec Record) Encode() format3.Used {
	f := format3.Used{Train: rec.train.Pack(), Validation: rec.validation.Pack(), Added: rec.added.Pack(), Horizon: rec.horizon}
	f.Rows = format3.Rows{Unique: rec.rows.unique.Pack(), Twice: rec.rows.twice, Numbered: rec.rows.numbered.Pack()}
	if r := rec.roster; r != nil {
		f.Roster = &format3.Roster{
			Nodes: r.nodes, Drawn: r.drawn, ByTime: r.byTime,
			Test: r.test.Pack(), Copies: r.copies.Pack(), Others: r.others.Pack(), Sum: r.sum, Lowest: r.lowest.Pack(),
		}
	}
	return f
}

// Decode is the inverse of [Record.Encode].
func Decode(f format3.Used) (used Record, err error) {
	unpack := func(packed []byte) idset.Set {
		ids, malformed := idset.Unpack(packed)
		err = cmp.Or(err, malformed)
		return ids
	}
	used = Record{train: unpack(f.Train), validation: unpack(f.Validation), added: unpack(f.Added), horizon: f.Horizon}
	used.rows = usedRows{unique: unpack(f.Rows.Unique), twice: f.Rows.Twice, numbered: unpack(f.Rows.Numbered)}
	if r := f.Roster; r != nil {
		used.roster = &roster{
			nodes: r.Nodes, drawn: r.Drawn, byTime: r.ByTime,
			test: unpack(r.Test), copies: unpack(r.Copies), others: unpack(r.Others), sum: r.Sum, lowest: unpack(r.Lowest),
		}
	}
	if used.rows.twice < 0 || used.rows.unique != nil && used.Labels() == 0 || used.rows.numbered != nil && used.roster == nil {
		return used, errors.New("the record of the rows does not match that of the ids")
	}
	return used, err
}
