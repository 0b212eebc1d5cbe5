package shards

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// About so many test nodes, and so many others, make the pilot.
const pilotTests, pilotOthers = 20_000, 80_000

// certifying is what the leader gathers to certify the whole graph.
type certifying struct {
	Rows  rows
	Tally sample.Tally
}

func (p *predictor) beginCertifying() (Answer, error) {
	f := p.Facts
	p.Memory.Order.List = listOrder{TestShare: min(1, pilotTests/float64(f.Tests)), PilotShare: min(1, pilotOthers/float64(f.Nodes-f.Tests))}
	return p.lead.command(&p.Memory, listing)
}

func (p *predictor) afterListing() (Answer, error) {
	s, list := &p.Sample, &p.Memory.Order.List
	err := p.lead.collectReports(&p.Memory, func(number int, r *report) {
		if r.Tally.Runs != nil {
			list.Shards = append(list.Shards, number)
		}
		s.Rows.Listed = append(s.Rows.Listed, r.Rows.Listed...)
		s.Rows.Pilot = append(s.Rows.Pilot, r.Rows.Pilot...)
		s.Tally.Add(r.Tally)
	})
	if err != nil {
		return Answer{}, err
	}
	if s.Rows.Listed == nil {
		return Answer{}, errors.New("nothing can be certified, since no node has a label; label a uniform sample of the nodes")
	}
	for _, rows := range [][]row{s.Rows.Listed, s.Rows.Pilot} {
		slices.SortFunc(rows, func(a, b row) int { return data.CompareNames(a.ID, b.ID) })
	}
	if p.task.MaxError == 0 {
		return p.fetchPilot()
	}
	listed, err := p.listed()
	if err != nil {
		return Answer{}, err
	}
	list.Mistakes = sample.Mistakes(listed)
	return p.lead.command(&p.Memory, tallying)
}

func (p *predictor) afterSums() (Answer, error) {
	var runs []sample.Run
	if err := p.lead.collectReports(&p.Memory, func(_ int, r *report) { runs = append(runs, r.Tally.Runs...) }); err != nil {
		return Answer{}, err
	}
	p.Sample.Tally.Runs = runs
	return p.fetchPilot()
}

func (p *predictor) fetchPilot() (Answer, error) {
	return p.lead.fetch(&p.Memory, idsOf(p.Sample.Rows.Pilot))
}

func idsOf(rows []row) (ids []string) {
	for _, r := range rows {
		ids = append(ids, r.ID)
	}
	return ids
}

func (p *predictor) afterFetch() (Answer, error) {
	order, task := &p.Memory.Order, p.task
	whole, err := p.listed()
	if err != nil {
		return Answer{}, err
	}
	pilot, err := p.pilot()
	if err != nil {
		return Answer{}, err
	}
	whole.Unlisted = &sample.Unlisted{Tally: p.Sample.Tally, Pilot: pilot, PilotShare: order.List.PilotShare}
	whole.DataHash = p.Facts.Hash
	report, err := certify.Probabilities(whole, certify.Options{Delta: task.Delta, MaxError: task.MaxError})
	if err != nil {
		return Answer{}, err
	}
	if report.Warning != "" {
		p.lead.Console.Warn("%s", report.Warning)
	}
	order.Accepts, order.Last = task.MaxError > 0, sample.LastAccepted(report.Decisions)
	p.Sample = certifying{}
	if err := p.conclude(report); err != nil {
		return Answer{}, err
	}
	return p.lead.command(&p.Memory, writing)
}

// conclude keeps the certificates that were asked for, as JSON.
func (p *predictor) conclude(report *certify.Report) (err error) {
	selective := report.Find(certify.Selective)
	switch {
	case selective != nil && selective.Inputs == nil:
		return errors.New(selective.Claim)
	case p.task.Certify:
		p.Result.Headline, _ = report.Headline.MarshalJSON() // which cannot fail
		p.Result.Certificates, err = json.Marshal(report.Certificates)
		return err
	case selective.Vacuous:
		p.lead.Console.Warn("%s", selective.Claim)
	default:
		p.lead.Console.Note("%s", selective.Claim)
	}
	p.Result.Certificates, err = json.Marshal([]*certify.Certificate{selective})
	return err
}

// listed returns the predictions on the listed nodes, which have no features.
func (p *predictor) listed() (*sample.Predictions, error) {
	rows, order := p.Sample.Rows.Listed, p.Memory.Order
	g := &data.Graph{IDs: idsOf(rows), Reading: order.Reading}
	for _, r := range rows {
		label := slices.Index(g.Classes, r.Label)
		if label < 0 && r.Label != "" {
			label, g.Classes = len(g.Classes), append(g.Classes, r.Label)
		}
		g.Labels = append(g.Labels, int32(label))
		if order.HasSplits {
			g.Splits = append(g.Splits, r.Split)
		}
	}
	if _, err := g.Canonicalise(); err != nil {
		return nil, err
	}
	return p.predictionsOf(g, rows)
}

// pilot returns the predictions on the nodes that were fetched.
func (p *predictor) pilot() (*sample.Predictions, error) {
	order := p.Memory.Order
	g, _, err := p.lead.folder.readNodes(p.lead.ctx, p.lead.folder.path("fetched"), format.Options{Reading: order.Reading, Predicting: true})
	if err != nil {
		return nil, err
	}
	order.fillSplits(g)
	return p.predictionsOf(g, p.Sample.Rows.Pilot)
}

// predictionsOf joins the classes that the shards sent to the graph of their nodes.
func (p *predictor) predictionsOf(g *data.Graph, rows []row) (*sample.Predictions, error) {
	if err := checkFetched(g, idsOf(rows)); err != nil {
		return nil, err
	}
	g.Omitted = &data.Omitted{Nodes: p.Facts.Nodes - len(rows) - p.Sample.Tally.Appended, SumOfHashes: p.Facts.SumOfHashes - data.SumOfHashes(g.IDs)}
	predicted, confidences := make([]int32, len(rows)), make([]float64, len(rows))
	for node, r := range rows {
		g.Omitted.Edges = append(g.Omitted.Edges, r.Degree)
		predicted[node], confidences[node] = r.Predicted, r.Confidence
	}
	b, err := p.task.Model.BindPart(g, p.Memory.Order.Options)
	if err != nil {
		return nil, err
	}
	predictions := frommodel.Binding(b)
	predictions.Predicted, predictions.Confidences = predicted, confidences
	return predictions, nil
}

func checkFetched(g *data.Graph, ids []string) error {
	if !slices.Equal(g.IDs, ids) {
		return fmt.Errorf("%d nodes were fetched, which are not the %d that were wanted", g.Nodes(), len(ids))
	}
	return nil
}
