package shards

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

// Predicting says what a job that predicts is to do.
type Predicting struct {
	Model   *model.Model // that of the folder
	Options model.Options
	Rounds  int

	Certify         bool
	Delta, MaxError float64
}

// Predicted is the result of such a job.
type Predicted struct {
	Nodes  int          `json:"nodes"`
	Shards int          `json:"shards"`
	Rounds int          `json:"rounds"`
	Stop   sharded.Stop `json:"stop_reason"`

	// In the last round: the share of the classes that were changing, and the most that a marginal moved.
	Changed  float64 `json:"changed"`
	Residual float64 `json:"residual"`

	Headline     json.RawMessage `json:"headline,omitempty"`
	Certificates json.RawMessage `json:"certificates,omitempty"`
}

// predictor leads a job that predicts. Its exported fields are its memory.
type predictor struct {
	Memory             memory
	Facts              facts
	Changed, Residuals []float64 // by round
	Result             Predicted
	Sample             certifying

	lead *leader
	task Predicting
}

// Predict takes the leader's next turn.
func (j Job) Predict(ctx context.Context, task Predicting) (answer Answer, err error) {
	p := &predictor{task: task}
	p.lead, err = j.begin(ctx, p)
	if err := cmp.Or(err, task.Model.Shardable()); err != nil {
		return answer, err
	}
	answer, err = p.turn()
	if err != nil {
		return answer, err
	}
	return answer, p.lead.Mail.Keep(p)
}

func (p *predictor) turn() (Answer, error) {
	m := &p.Memory
	switch m.Order.Stage {
	case "":
		m.Order.Options, m.Order.Linear = p.task.Options, p.task.Model.Carried()
		m.Order.Options.Workers = 1 // Spark gives a task one core
		return p.lead.open(m, reading)
	case reading:
		return p.afterReading()
	case offering:
		return p.afterOffers()
	case relaying:
		return p.lead.command(m, starting)
	case starting, rounding:
		return p.afterRound()
	case listing:
		return p.afterListing()
	case tallying:
		m.Order.List.Mistakes = nil
		return p.lead.command(m, summing)
	case summing:
		return p.afterSums()
	case fetching:
		return p.afterFetch()
	}
	return Answer{Next: Done, Result: p.Result}, nil
}

func (p *predictor) afterReading() (Answer, error) {
	m, hash := &p.Memory, sha256.New()
	err := p.lead.collectReports(m, func(_ int, r *report) {
		p.Facts.add(r.Facts)
		hash.Write([]byte(r.Facts.Hash + "\n"))
	})
	if err != nil {
		return Answer{}, err
	}
	p.Facts.Hash = hex.EncodeToString(hash.Sum(nil))
	m.Order.HasSplits, m.Order.Options.SameGraph = p.Facts.HasSplits, p.Facts.SameGraph
	return p.lead.command(m, offering)
}

func (p *predictor) afterOffers() (Answer, error) {
	f := &p.Facts
	err := p.lead.collectReports(&p.Memory, func(_ int, r *report) { f.add(r.Facts) })
	p.Memory.Order.Options.NewTests = f.NewTests
	if p.certifies() {
		err = cmp.Or(err, checkLabels(f.Labels))
	}
	switch {
	case err != nil:
		return Answer{}, err
	case f.UnknownArcs > 0 && f.UnknownArcs == f.Arcs:
		return Answer{}, errors.New("the model knows none of the data's edge types; read the edges as in training")
	case f.UnknownArcs > 0:
		p.lead.Console.Warn("left out %s of a type that is new to the model", words.Count(f.UnknownArcs/2, "edge"))
	}
	if f.Evidence == 0 && p.task.Model.UsesEvidence() && p.task.Options.Evidence != model.EvidenceNone {
		p.lead.Console.Warn("the model relies on known labels as evidence, and no node here is evidence, so its predictions may be poor; " +
			"put some labelled nodes in the train split, or give --evidence all")
	}
	return p.lead.command(&p.Memory, relaying)
}

func (p *predictor) certifies() bool { return p.task.Certify || p.task.MaxError > 0 }

func (p *predictor) afterRound() (Answer, error) {
	const often = 10 // rounds between notes
	changed, residual := 0, 0.0
	err := p.lead.collectReports(&p.Memory, func(_ int, r *report) {
		changed += r.Progress.Changed
		residual = max(residual, r.Progress.Residual)
	})
	if err != nil {
		return Answer{}, err
	}
	share := float64(changed) / float64(p.Facts.Nodes)
	p.Changed, p.Residuals = append(p.Changed, share), append(p.Residuals, residual)
	rounds, console := len(p.Changed), p.lead.Console
	stop := sharded.WhyStop(p.Changed, p.Residuals, cmp.Or(p.task.Rounds, sharded.DefaultRounds))
	p.Result = Predicted{Nodes: p.Facts.Nodes, Shards: p.lead.Shards, Rounds: rounds, Stop: stop, Changed: share, Residual: residual}
	switch stop {
	case "":
		if rounds%often == 0 {
			console.Note("in round %d the class of %s is still changing", rounds, words.Count(changed, "node"))
		}
		return p.lead.command(&p.Memory, rounding)
	case sharded.Stalled:
		console.Warn("inference stalled: in round %d the class of %s is still changing, so the predictions are approximate; try another number of shards", rounds, words.Count(changed, "node"))
	case sharded.Capped:
		console.Warn("inference reached its cap: in round %d the class of %s is still changing, so the predictions are approximate; raise --rounds", rounds, words.Count(changed, "node"))
	}
	if p.certifies() {
		return p.beginCertifying()
	}
	return p.lead.command(&p.Memory, writing)
}
