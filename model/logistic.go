package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/ballast-ml/ballast/model/internal/product"
)

// logisticHops is how many steps away the linear score reads features.
const logisticHops = 2

// logistic is the linear score of one fold: X U_0 + P X U_1 + P^2 X U_2 + b, with
// X centred. Its weights are a row for each feature and then one for the offsets that
// stand for the centring and for b. A row has the classes of each hop in turn.
type logistic []float32

// scorer applies such weights on a graph. It is not for concurrent use.
type scorer struct {
	*surroundings
	classes       int
	weights, wide product.Dense // by feature and by node, with every hop
	scores, spare product.Dense // by node
}

func newScorer(s *surroundings, classes int) *scorer {
	nodes, width := s.graph.Nodes(), (logisticHops+1)*classes
	return &scorer{
		s, classes, product.NewDense(s.x.Columns, width), product.NewDense(nodes, width),
		product.NewDense(nodes, classes), product.NewDense(nodes, classes),
	}
}

// score sets s.scores, by Horner's rule.
func (s *scorer) score(l logistic) {
	width := s.weights.Width
	for feature := range s.x.Columns {
		copy(s.weights.Row(feature), l[feature*width:])
	}
	s.x.Apply(s.wide, product.Dense{}, s.weights, s.team)
	for hop := logisticHops; hop >= 0; hop-- {
		offsets := l[s.x.Columns*width+hop*s.classes:][:s.classes]
		for node := range s.graph.Nodes() {
			row, own := s.spare.Row(node), s.wide.Row(node)[hop*s.classes:]
			for class, offset := range offsets {
				row[class] = own[class] + offset
			}
		}
		if hop < logisticHops {
			s.mean.Apply(s.spare, s.spare, s.scores, s.team)
		}
		s.scores, s.spare = s.spare, s.scores
	}
}

// regression is the logistic regression of one fold.
type regression struct {
	*scorer
	transposes
	nodes  []int32 // those fitted
	result logistic
}

// transposes are what the folds share for their gradients.
type transposes struct {
	xBack, meanBack *product.Sparse
	centre          []float64 // the mean of each feature
	scale           []float64 // of the optimiser's steps in its weights
}

func newTransposes(s *surroundings) transposes {
	t := transposes{s.x.Transposed(), s.mean.Transposed(), make([]float64, s.x.Columns), make([]float64, s.x.Columns)}
	squares := make([]float64, s.x.Columns)
	for at, value := range s.x.Value {
		share := float64(value) / float64(s.graph.Nodes())
		t.centre[s.x.Column[at]] += share
		squares[s.x.Column[at]] += share * float64(value)
	}
	for feature, mean := range t.centre {
		deviation := math.Sqrt(max(0, squares[feature]-mean*mean))
		t.scale[feature] = denseScale / max(denseScale, deviation)
	}
	return t
}

// fitLogistic minimises the summed log loss of some nodes, plus 0.2 ||U||^2.
func fitLogistic(ctx context.Context, s *surroundings, t transposes, classes int, nodes []int32) (logistic, error) {
	const steps, span, fall = 25, 3, 0.01
	r := &regression{scorer: newScorer(s, classes), transposes: t, nodes: nodes}
	r.result = make(logistic, (s.x.Columns+1)*r.weights.Width)
	size := s.x.Columns*r.weights.Width + classes
	gradient := make([]float64, size)
	problem := optimize.Problem{ // the line search asks for both at each point, in this order
		Func:   func(x []float64) float64 { return r.evaluate(gradient, x) },
		Grad:   func(dst, _ []float64) { copy(dst, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	method := &optimize.LBFGS{Store: 5, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4, CurvatureFactor: 0.9}}
	settings := &optimize.Settings{MajorIterations: steps, FuncEvaluations: 3 * steps, Converger: &optimize.FunctionConverge{Relative: fall, Iterations: span}}
	// Any other error is a failed line search, which leaves the last step good.
	found, err := optimize.Minimize(problem, make([]float64, size), settings, method)
	if found == nil || ctx.Err() != nil {
		return nil, err
	}
	r.set(found.X)
	return r.result, nil
}

// denseScale shrinks the optimiser's steps in b, and in the weights of a feature of
// deviation 1. Their curvature would otherwise leave those of rare words unfitted.
const denseScale = 0.1

// set makes r.result of U and then b, each over its scale.
func (r *regression) set(x []float64) {
	width := r.weights.Width
	offsets := make([]float64, width)
	floats.ScaleTo(offsets[:r.classes], denseScale, x[len(x)-r.classes:])
	for feature, mean := range r.centre {
		floats.AddScaled(offsets, -mean*r.scale[feature], x[feature*width:][:width])
	}
	for at, value := range x[:len(x)-r.classes] {
		r.result[at] = float32(r.scale[at/width] * value)
	}
	for at, value := range offsets {
		r.result[len(r.centre)*width+at] = float32(value)
	}
}

func (r *regression) evaluate(gradient, x []float64) (value float64) {
	const strength = 0.2
	r.set(x)
	r.score(r.result)
	clear(r.spare.Values)
	logits := make([]float64, r.classes)
	for _, node := range r.nodes {
		for class, score := range r.scores.Row(int(node)) {
			logits[class] = float64(score)
		}
		total, residual := floats.LogSumExp(logits), r.spare.Row(int(node))
		value += total - logits[r.known[node]]
		for class, logit := range logits {
			residual[class] = float32(math.Exp(max(-40, logit-total))) // not subnormal
		}
		residual[r.known[node]]--
	}
	sums := r.backward()
	width := r.weights.Width
	for feature, mean := range r.centre {
		for at, product := range r.weights.Row(feature) {
			weight := r.scale[feature] * x[feature*width+at]
			value += strength * weight * weight
			gradient[feature*width+at] = r.scale[feature] * (float64(product) - mean*sums[at] + 2*strength*weight)
		}
	}
	floats.ScaleTo(gradient[len(x)-r.classes:], denseScale, sums[:r.classes])
	return value
}

// backward takes the gradient by the scores from r.spare. It leaves that by the
// weights of the uncentred features in r.weights, and returns that by the offsets.
func (r *regression) backward() (sums []float64) {
	sums = make([]float64, r.weights.Width)
	for hop := range logisticHops + 1 {
		if hop > 0 {
			r.meanBack.Apply(r.scores, product.Dense{}, r.spare, r.team)
			r.scores, r.spare = r.spare, r.scores
		}
		for node := range r.graph.Nodes() {
			for class, value := range r.spare.Row(node) {
				r.wide.Row(node)[hop*r.classes+class] = value
				sums[hop*r.classes+class] += float64(value)
			}
		}
	}
	r.xBack.Apply(r.weights, product.Dense{}, r.wide, r.team)
	return sums
}
