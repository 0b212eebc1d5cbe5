package provenance

import (
	"math"

	"github.com/ballast-ml/ballast/data"
)

// HorizonOf returns the time of the latest node that trained, tuned or tested a model.
func HorizonOf(g *data.Graph) *float64 {
	if g.Times == nil || g.Splits == nil {
		return nil
	}
	var horizon *float64
	for node, split := range g.Splits {
		counts := split == data.Test || g.Labels[node] != data.Unlabelled && (split == data.Train || split == data.Validation)
		if counts && (horizon == nil || g.Times[node] > *horizon) {
			horizon = new(g.Times[node])
		}
	}
	return horizon
}

// Horizon returns the time after which a node of a graph is late. Roles is [Roles.Used], and timed says that the
// model was trained with times. A record without a horizon takes it from the nodes that it names.
// With only some of those here, the data may have been cut short, and no node is taken to be late.
func (rec Record) Horizon(g *data.Graph, roles []data.Split, timed bool) float64 {
	switch {
	case rec.horizon != nil:
		return *rec.horizon
	case g.Times == nil || !timed:
		return math.Inf(1)
	}
	horizon, found, named := math.Inf(-1), 0, rec.Labels()
	if rec.roster != nil {
		named += len(rec.roster.test)
	}
	for node, role := range roles {
		if role != data.NoSplit || rec.roster != nil && rec.roster.test.Has(data.HashID(g.IDs[node])) {
			horizon = max(horizon, g.Times[node])
			found++
		}
	}
	if 0 < found && found < named {
		return math.Inf(1)
	}
	return horizon
}
