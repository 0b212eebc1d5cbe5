package scores

import (
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// graphInputs are what the learners read of a graph or a shard.
type graphInputs struct {
	*feature.Inputs
	neighbours neighbour.Evaluator
	memory     *neighbour.Memory // the same evaluator; nil on a shard
	hashes     []uint64          // of the nodes' ids
}

// read prepares a graph whose only labels are those that may be read.
func (sc *Scores) read(g *data.Graph, neighbours neighbour.Evaluator, team *parallel.Team) (*graphInputs, []data.Warning, error) {
	in, notes, err := feature.NewInputs(g, sc.inputs, team)
	if err != nil {
		return nil, nil, err
	}
	in.Classes, in.Prior = sc.classes, sc.prior
	in.Labels = neighbour.Labels{Class: lookup.Labels(g, sc.classes), Fold: make([]int8, g.Nodes()), Folds: tenths}
	hashes := make([]uint64, g.Nodes())
	team.Ranges(g.Nodes(), product.RowsPerTask, func(from, to int) {
		for node := from; node < to; node++ {
			hashes[node] = data.HashID(g.IDs[node])
			in.Labels.Fold[node] = sc.tenthOf(hashes[node], in.Labels.Class[node] >= 0)
		}
	})
	return &graphInputs{Inputs: in, neighbours: neighbours, hashes: hashes}, notes, nil
}

// inMemory is read for a whole graph.
func (sc *Scores) inMemory(g *data.Graph, team *parallel.Team) (*graphInputs, []data.Warning, error) {
	memory := neighbour.NewMemory(g, sc.revealed, team)
	in, notes, err := sc.read(g, memory, team)
	if err != nil {
		return nil, nil, err
	}
	in.memory = memory
	return in, notes, nil
}

// run visits a program's columns, and then frees what the evaluator kept for them.
func (s *graphInputs) run(program *feature.Program, visit func([]feature.Column)) {
	program.Run(visit)
	if s.memory != nil {
		s.memory.Release()
	}
}

// Pipeline computes the scores of a graph or a shard. It is not for concurrent use.
type Pipeline struct {
	scores   *Scores
	inputs   *graphInputs
	columns  *feature.Program
	linear   []*neighbour.Expr // by fold
	identity []*neighbour.Expr
}

// Compile binds scores without learned messages or rare codes to some nodes, whose neighbours an evaluator
// knows. The graph's only labels must be those that may be read. The notes say what it lacks.
func (sc *Scores) Compile(g *data.Graph, neighbours neighbour.Evaluator, team *parallel.Team) (*Pipeline, []data.Warning, error) {
	if sc.HasMessages() {
		return nil, nil, errors.New("learned messages need the whole graph")
	}
	if sc.ReadRareCodes() {
		return nil, nil, errors.New("the shares of rare codes need the whole graph; train the model with --linear, or on Spark")
	}
	in, notes, err := sc.read(g, neighbours, team)
	if err != nil {
		return nil, nil, err
	}
	return sc.compile(in), notes, nil
}

func (sc *Scores) compile(in *graphInputs) *Pipeline {
	p := sc.compileLinear(in)
	p.columns = sc.plan.Compile(in.Inputs, in.neighbours)
	return p
}

// compileLinear returns a pipeline without the trees' columns.
func (sc *Scores) compileLinear(in *graphInputs) *Pipeline {
	p := &Pipeline{scores: sc, inputs: in}
	if sc.logistic != nil {
		p.linear = seq.Map(sc.logistic, newScorer(in.Inputs, len(sc.classes), logisticHops).expr)
	}
	if sc.identity != nil {
		p.identity = sc.identity.exprs(in)
	}
	return p
}

// Exprs returns what [Pipeline.Rows] will ask of the evaluator.
func (p *Pipeline) Exprs() []*neighbour.Expr {
	return slices.Concat(p.columns.Exprs(), p.linear, p.identity)
}

// Rows returns the features, and uses up the pipeline.
func (p *Pipeline) Rows() feature.Rows {
	table, _ := p.table()
	return p.rows(table)
}

// rows takes the bins of the trees' columns.
func (p *Pipeline) rows(table boost.Table) feature.Rows {
	sc := p.scores
	learned := []product.Dense{sc.treeScores(p.inputs, table)}
	if p.linear != nil {
		learned = append(learned, p.linearScores())
	}
	if p.identity != nil {
		learned = append(learned, sc.identity.scores(p.inputs, p.identity))
	}
	for _, scores := range learned {
		for node := range p.inputs.Graph.Nodes() {
			centre(scores.Row(node))
		}
	}
	write := func(x *feature.RowWriter, node int) {
		for learner, scores := range learned {
			row := scores.Row(node)
			for class, score := range row {
				x.Set(int32(learner*len(row)+class), max(-scoreClip, min(scoreClip, scoreScale*float64(score))))
			}
		}
	}
	return feature.Rows{Width: sc.Size(), Entries: p.inputs.Graph.Nodes() * sc.Size(), Write: write}
}

// table returns the bins of the trees' columns, and those columns without their values.
func (p *Pipeline) table() (table boost.Table, all []feature.Column) {
	sc, nodes := p.scores, p.inputs.Graph.Nodes()
	table = boost.Table{Columns: len(sc.cuts), Bins: make([]uint8, nodes*len(sc.cuts))}
	add := func(columns []feature.Column) {
		first := len(all)
		for _, c := range columns {
			all = append(all, feature.Column{Name: c.Name, Of: c.Of, Own: c.Own})
		}
		setColumns(table, first, columns, sc.cuts[first:], p.inputs.Team)
	}
	p.inputs.run(p.columns, add)
	if sc.HasMessages() {
		add(sc.messageColumns(p.inputs, p.columns.Own()))
	}
	p.columns = nil // frees its rows
	return table, all
}

func (p *Pipeline) linearScores() product.Dense {
	nodes := p.inputs.Graph.Nodes()
	scores := product.NewDense(nodes, len(p.scores.classes))
	for fold, expr := range p.linear {
		rows := p.inputs.neighbours.Rows(expr)
		for node := range nodes {
			product.AddScaled(scores.Row(node), p.inputs.weightOf(fold, node), rows.Row(node))
		}
	}
	return scores
}

// tenthOf returns the tenth that a node was assigned to in training. Any other node gets
// one by its id if its label is known, so that it too can be hidden from itself; else -1.
func (sc *Scores) tenthOf(hash uint64, known bool) int8 {
	for tenth, members := range sc.members {
		if _, found := slices.BinarySearch(members, hash); found {
			return int8(tenth)
		}
	}
	if known {
		return int8(hash % tenths)
	}
	return -1
}

// weightOf returns how much a fold's learners count in a node's scores.
func (s *graphInputs) weightOf(fold, node int) float32 {
	switch tenth := int(s.Labels.Fold[node]); {
	case tenth < 0:
		return 1.0 / folds
	case tenth%folds == fold:
		return 1
	}
	return 0
}

func (sc *Scores) treeScores(s *graphInputs, table boost.Table) product.Dense {
	classes := len(sc.classes)
	scores := product.NewDense(s.Graph.Nodes(), classes)
	s.Team.Ranges(s.Graph.Nodes(), product.RowsPerTask, func(from, to int) {
		for fold := range sc.boosters {
			var nodes []int32
			for node := from; node < to; node++ {
				if s.weightOf(fold, node) > 0 {
					nodes = append(nodes, int32(node))
				}
			}
			own := make([]float32, len(nodes)*classes)
			sc.boosters[fold].Add(own, table, nodes)
			for nth, node := range nodes {
				product.AddScaled(scores.Row(int(node)), s.weightOf(fold, int(node)), own[nth*classes:])
			}
		}
	})
	return scores
}

func centre(scores []float32) {
	var mean float32
	for _, score := range scores {
		mean += score / float32(len(scores))
	}
	for at := range scores {
		scores[at] -= mean
	}
}
