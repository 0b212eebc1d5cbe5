package scores

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// logisticHops is how many steps away the linear score reads features.
const logisticHops = 2

// logistic is the linear score of one fold: X U_0 + P X U_1 + P^2 X U_2 + b, with
// X centred. Its weights are a row for each feature and then one for the offsets that
// stand for the centring and for b. A row has the classes of each hop in turn.
type logistic []float32

// fits reports whether there are so many weights, all of them moderate.
func (l logistic) fits(size int) bool {
	huge := func(weight float32) bool { return !(math.Abs(float64(weight)) < 1e6) }
	return len(l) == size && !slices.ContainsFunc(l, huge)
}

// scorer applies such weights to a graph's features. It is not for concurrent use.
type scorer struct {
	*feature.Inputs
	classes, hops int
	weights, wide product.Dense   // U by feature and X U by node, with every hop
	loaded        *neighbour.Expr // the expression whose X U is in wide
}

func newScorer(in *feature.Inputs, classes, hops int) *scorer {
	return &scorer{Inputs: in, classes: classes, hops: hops, weights: product.NewDense(in.X.Columns, (hops+1)*classes)}
}

func (s *scorer) rows() int { return len(s.X.Start) - 1 }

// multiply sets s.wide to X U. It allocates late, so that the trees' columns are gone by then.
func (s *scorer) multiply(l logistic) {
	if s.wide.Values == nil {
		s.wide = product.NewDense(s.rows(), s.weights.Width)
	}
	for row := range s.X.Columns {
		copy(s.weights.Row(row), l[row*s.weights.Width:])
	}
	s.X.Apply(s.wide, product.Dense{}, s.weights, s.Team)
}

// expr returns the linear score of some weights. One product gives X U for all of its hops.
func (s *scorer) expr(l logistic) (score *neighbour.Expr) {
	width := s.weights.Width
	score = neighbour.MultiHop(s.hops, s.classes, func(dst product.Dense, hop int) {
		if s.loaded != score {
			s.multiply(l)
			s.loaded = score
		}
		offsets := l[s.X.Columns*width+hop*s.classes:][:s.classes]
		for node := range s.rows() {
			row, own := dst.Row(node), s.wide.Row(node)[hop*s.classes:]
			for class, offset := range offsets {
				row[class] = own[class] + offset
			}
		}
	})
	return score
}

// regression is the logistic regression of one fold.
type regression struct {
	*scorer
	transposes
	nodes  []int32 // those fitted
	result logistic

	scores, spare product.Dense // by node
}

// transposes are what the folds share for their gradients.
type transposes struct {
	mean            *product.Sparse // P itself; nil for a score without hops
	xBack, meanBack *product.Sparse
	centre          []float64 // the mean of each feature
	scale           []float64 // of the optimiser's steps in its weights
}

func newTransposes(x, mean *product.Sparse) transposes {
	t := transposes{mean: mean, xBack: x.Transposed(), centre: make([]float64, x.Columns), scale: make([]float64, x.Columns)}
	if mean != nil {
		t.meanBack = mean.Transposed()
	}
	squares := make([]float64, x.Columns)
	for at, value := range x.Value {
		share := float64(value) / float64(len(x.Start)-1)
		t.centre[x.Column[at]] += share
		squares[x.Column[at]] += share * float64(value)
	}
	for feature, mean := range t.centre {
		deviation := math.Sqrt(max(0, squares[feature]-mean*mean))
		t.scale[feature] = denseScale / max(denseScale, deviation)
	}
	return t
}

// crossFitLogistic fits each fold's weights without that fold's labels. Each has one worker, so the inputs need no team.
func crossFitLogistic(ctx context.Context, in *feature.Inputs, t transposes, sample boost.Sample, team *parallel.Team) ([]logistic, error) {
	fitted, failures := make([]logistic, folds), make([]error, folds)
	team.Run(folds, func(_, fold int) {
		var nodes []int32
		for nth, node := range sample.Rows {
			if int(sample.FoldOf[nth]) != fold {
				nodes = append(nodes, node)
			}
		}
		fitted[fold], failures[fold] = fitLogistic(ctx, in, t, sample.Classes, nodes)
	})
	return fitted, cmp.Or(failures...)
}

// fitLogistic minimises the summed log loss of some nodes, plus 0.2 ||U||^2.
func fitLogistic(ctx context.Context, s *feature.Inputs, t transposes, classes int, nodes []int32) (logistic, error) {
	const span, fall = 3, 0.01
	hops, steps := logisticHops, 10 // more steps predict no better
	if t.mean == nil {
		hops, steps = 0, 25
	}
	r := &regression{scorer: newScorer(s, classes, hops), transposes: t, nodes: nodes}
	r.scores, r.spare = product.NewDense(r.rows(), classes), product.NewDense(r.rows(), classes)
	r.result = make(logistic, (s.X.Columns+1)*r.weights.Width)
	size := s.X.Columns*r.weights.Width + classes
	at := &optimize.Location{X: make([]float64, size), Gradient: make([]float64, size)}
	at.F = r.evaluate(at.Gradient, at.X)
	best := slices.Clone(r.result)
	converger := optimize.FunctionConverge{Relative: fall, Iterations: span}
	converger.Init(size)
	converger.Converged(at)
	// optimize.Minimize would spend longer on copying these vectors than the loss takes.
	method := optimize.LinesearchMethod{
		NextDirectioner: &optimize.LBFGS{Store: 5},
		Linesearcher:    &optimize.MoreThuente{DecreaseFactor: 1e-4, CurvatureFactor: 0.9},
	}
	operation, failure := method.Init(at)
	// A failure is that of a line search, which leaves the last step good.
	for evaluations := 3 * steps; failure == nil && evaluations > 0 && ctx.Err() == nil; operation, failure = method.Iterate(at) {
		if operation != optimize.MajorIteration {
			at.F = r.evaluate(at.Gradient, at.X)
			evaluations--
			continue
		}
		copy(best, r.result)
		steps--
		if steps == 0 || converger.Converged(at) != optimize.NotTerminated {
			break
		}
	}
	return best, ctx.Err()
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
	for feature, scale := range r.scale {
		row := r.result[feature*width:][:width]
		for at, value := range x[feature*width:][:width] {
			row[at] = float32(scale * value)
		}
	}
	for at, value := range offsets {
		r.result[len(r.centre)*width+at] = float32(value)
	}
}

func (r *regression) evaluate(gradient, x []float64) (value float64) {
	const strength = 0.2
	r.set(x)
	r.expr(r.result).Into(r.scores, r.spare, func() *product.Sparse { return r.mean }, r.Team)
	clear(r.spare.Values)
	odds := make([]float64, r.classes)
	for _, node := range r.nodes {
		logits, label := r.scores.Row(int(node))[:r.classes], r.Labels.Class[node]
		top, total := float64(slices.Max(logits)), 0.0
		for class, logit := range logits {
			odds[class] = math.Exp(max(-40, float64(logit)-top)) // not subnormal
			total += odds[class]
		}
		value += top + math.Log(total) - float64(logits[label])
		residual := r.spare.Row(int(node))
		for class, share := range odds {
			residual[class] = float32(share / total)
		}
		residual[label]--
	}
	sums := r.backward()
	width := r.weights.Width
	for feature, mean := range r.centre {
		scale, own, slope := r.scale[feature], x[feature*width:][:width], gradient[feature*width:][:width]
		for at, product := range r.weights.Row(feature) {
			weight := scale * own[at]
			value += strength * weight * weight
			slope[at] = scale * (float64(product) - mean*sums[at] + 2*strength*weight)
		}
	}
	floats.ScaleTo(gradient[len(x)-r.classes:], denseScale, sums[:r.classes])
	return value
}

// backward takes the gradient by the scores from r.spare. It leaves that by the
// weights of the uncentred features in r.weights, and returns that by the offsets.
func (r *regression) backward() (sums []float64) {
	sums = make([]float64, r.weights.Width)
	for hop := range r.hops + 1 {
		if hop > 0 {
			r.meanBack.Apply(r.scores, product.Dense{}, r.spare, r.Team)
			r.scores, r.spare = r.spare, r.scores
		}
		for node := range r.rows() {
			for class, value := range r.spare.Row(node) {
				r.wide.Row(node)[hop*r.classes+class] = value
				sums[hop*r.classes+class] += float64(value)
			}
		}
	}
	r.xBack.Apply(r.weights, product.Dense{}, r.wide, r.Team)
	return sums
}
