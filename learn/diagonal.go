package learn

import "math"

// manyClasses is where a whole table starts to dominate the time of a fit.
const manyClasses = 32

// suitsDiagonal reports whether to learn only the diagonal of each A, which makes
// a message linear in the classes. That is so with many classes, unless most of
// what a training label says of its neighbours' labels lies off the diagonal.
func (s sample) suitsDiagonal() bool {
	const leastGain = 0.2 // nats an edge
	if len(s.graph.Classes) <= manyClasses {
		return false
	}
	diagonal, whole := s.neighbourInformation()
	return whole < 2*diagonal+leastGain
}

// neighbourInformation predicts the class b at one end of each edge between training
// nodes from the class a at the other, leaving that edge out. It returns the mean gain
// in log-likelihood over the classes' shares p(b), of a diagonal and of a whole table:
//
//	diagonal(b | a) = h [a = b] + (1 - h) p(b)
//	whole(b | a)    = (n_ab + prior diagonal(b | a)) / (n_a + prior)
//
// where h is the share of such edges that stay within a class, and n counts edges.
func (s sample) neighbourInformation() (diagonal, whole float64) {
	const prior = 5
	type pair struct{ kind, from, to int32 }
	labels, edges := s.evidence(), s.graph.Edges
	pairs, leaving := map[pair]float64{}, map[pair]float64{}
	arriving := make([]float64, len(s.graph.Classes))
	var all, within float64
	var list []pair
	for edge, source := range edges.Source {
		p := pair{from: labels[source], to: labels[edges.Target[edge]]}
		if p.from < 0 || p.to < 0 {
			continue
		}
		if edges.Type != nil {
			p.kind = edges.Type[edge]
		}
		list = append(list, p)
		pairs[p]++
		leaving[pair{kind: p.kind, from: p.from}]++
		arriving[p.to]++
		all++
		if p.from == p.to {
			within++
		}
	}
	h := within / (all + 1)
	for _, p := range list {
		share := arriving[p.to] / (all - 1 + float64(len(arriving)))
		byDiagonal := h*bit(p.from == p.to) + (1-h)*share
		byWhole := (pairs[p] - 1 + prior*byDiagonal) / (leaving[pair{kind: p.kind, from: p.from}] - 1 + prior)
		diagonal += math.Log(byDiagonal/share) / all
		whole += math.Log(byWhole/share) / all
	}
	return diagonal, whole
}
