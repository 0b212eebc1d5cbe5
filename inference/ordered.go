package inference

import (
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// ordered is marginal inference in time order. With K = exp(W), the nodes of each time get
//
//	theta'_i = theta_i + sum over earlier neighbours j of rho_ij ln (K mu_j)
//	mu       = the marginals of theta' on the edges within that time
//
// Where all times differ that is one pass with no iteration: filtering, on a chain.
// Rows are by place, and then by state.
type ordered struct {
	*timeline
	within *sliceSolver

	potentials      Potentials
	factors         []float64 // by view: K, scaled to a largest entry of 1
	theta, marginal []float64
	evidence        []int32
	messages        []float64 // by outlet: ln (K mu)
	lateMessages    []float64 // those that reached the nodes after the horizon; nil if they are the same

	dTheta, dMessage []float64 // dLoss / dtheta' by place, and dLoss / dmessage by outlet
	spare            []float64
}

// leastMessage keeps the logarithm of a message finite.
const leastMessage = 1e-300

func newOrdered(t *timeline, layouts *sliceLayouts, team *parallel.Team) *ordered {
	return &ordered{timeline: t, within: newSliceSolver(layouts, team), spare: make([]float64, t.States)}
}

func (o *ordered) row(rows []float64, at int) []float64 { return rows[at*o.States:][:o.States] }

func (o *ordered) factor(outlet int) []float64 {
	size := o.States * o.States
	return o.factors[int(o.outlets[outlet])*size:][:size]
}

func (o *ordered) solve(ctx context.Context, dst []float64, potentials Potentials, settings Settings) (Status, error) {
	o.load(potentials)
	status := Status{Converged: true, Sweeps: 1}
	for nth, pass := range o.passes(potentials.Revealed) {
		if nth > 0 {
			o.lateMessages = slices.Clone(o.messages)
			settings.Cold = true // a warm start would carry the revealed labels into this pass
		}
		lone := func(place int) {
			o.receive(place)
			o.normalise(place)
			o.send(place, pass)
		}
		together := func(at int) error {
			m := o.timeSlices[at]
			for place := m.from; place < m.to; place++ {
				o.receive(place)
			}
			own := Potentials{Node: o.rows(o.theta, m), Tables: potentials.Tables, Evidence: o.evidence[m.from:m.to]}
			found, err := o.within.solve(ctx, at, o.rows(o.marginal, m), own, settings)
			status.merge(found)
			for place := m.from; place < m.to; place++ {
				o.send(place, pass)
			}
			return err
		}
		if err := o.walk(pass.places, lone, together); err != nil {
			return status, err
		}
	}
	o.byNode(dst, o.marginal)
	return status, ctx.Err()
}

// merge keeps the worse of two results.
func (s *Status) merge(other Status) {
	s.Converged = s.Converged && other.Converged
	s.Residual = max(s.Residual, other.Residual)
	s.Sweeps = max(s.Sweeps, other.Sweeps)
}

func (o *ordered) rows(rows []float64, m timeSlice) []float64 {
	return rows[m.from*o.States : m.to*o.States]
}

func (o *ordered) byNode(dst, rows []float64) {
	for place, node := range o.order {
		copy(o.row(dst, int(node)), o.row(rows, place))
	}
}

func (o *ordered) load(potentials Potentials) {
	if o.theta == nil {
		o.theta, o.marginal = make([]float64, o.Nodes*o.States), make([]float64, o.Nodes*o.States)
		o.messages = make([]float64, len(o.outlets)*o.States)
		o.evidence = make([]int32, o.Nodes)
	}
	o.potentials, o.lateMessages = potentials, nil
	for place, node := range o.order {
		o.evidence[place] = Free
		if potentials.Evidence != nil {
			o.evidence[place] = potentials.Evidence[node]
		}
	}
	size := o.States * o.States
	o.factors = o.factors[:0]
	for v := range view(2 * o.tables) {
		top := max(-math.MaxFloat64, slices.Max(potentials.Tables[int(v/2)*size:][:size]))
		for at := range size {
			o.factors = append(o.factors, math.Exp(potentials.Tables[v.index(o.States, at/o.States, at%o.States)]-top))
		}
	}
	o.within.load(potentials.Tables)
}

// receive sets theta'.
func (o *ordered) receive(place int) {
	theta := o.row(o.theta, place)
	copy(theta, o.row(o.potentials.Node, int(o.order[place])))
	for _, a := range o.arcsInto(place) {
		for state, value := range o.row(o.messages, int(a.outlet)) {
			theta[state] += a.rho * value
		}
	}
}

// normalise sets the marginal of a node that has no edge within its time.
func (o *ordered) normalise(place int) {
	marginal := o.row(o.marginal, place)
	if known := o.evidence[place]; known != Free {
		clear(marginal)
		marginal[known] = 1
		return
	}
	copy(o.spare, o.row(o.theta, place))
	softmax(marginal, o.spare)
}

// send sets the messages of a node's outlets.
func (o *ordered) send(place int, pass pastPass) {
	sent := o.row(o.marginal, place)
	if state := pass.stateOf(o.order[place]); state != Free {
		sent = o.spare
		clear(sent)
		sent[state] = 1
	}
	for outlet := int(o.outletStart[place]); outlet < int(o.outletStart[place+1]); outlet++ {
		factor, message := o.factor(outlet), o.row(o.messages, outlet)
		for receiver := range message {
			message[receiver] = math.Log(leastMessage + dot(sent, factor[receiver*o.States:]))
		}
	}
}

// differentiate is the same pass backward. The loss depends on the marginals by byMarginal,
// and on theta' directly by byPotential; either may be nil.
func (o *ordered) differentiate(ctx context.Context, dst Gradient, byMarginal, byPotential []float64, settings Settings) (Status, error) {
	if o.dTheta == nil {
		o.dTheta, o.dMessage = make([]float64, len(o.theta)), make([]float64, len(o.messages))
	}
	clear(o.dMessage)
	clear(dst.Tables)
	status := Status{Converged: true, Sweeps: 1}
	lone := func(place int) {
		dTheta, marginal := o.gather(place, dst.Tables, byMarginal), o.row(o.marginal, place)
		mean := dot(marginal, dTheta)
		for state, probability := range marginal {
			dTheta[state] = probability * (dTheta[state] - mean)
		}
		o.scatter(place, byPotential)
	}
	together := func(at int) error {
		m := o.timeSlices[at]
		for place := m.from; place < m.to; place++ {
			o.gather(place, dst.Tables, byMarginal)
		}
		found, err := o.within.differentiate(ctx, at, Gradient{o.rows(o.dTheta, m), dst.Tables, dst.Diagonal}, settings)
		status.merge(found)
		for place := m.from; place < m.to; place++ {
			o.scatter(place, byPotential)
		}
		return err
	}
	if err := o.walkBack(lone, together); err != nil {
		return status, err
	}
	o.within.addSmallTables(dst.Tables)
	o.byNode(dst.Node, o.dTheta)
	if !finite(dot(dst.Tables, dst.Tables)) {
		return status, ErrDiverged
	}
	return status, ctx.Err()
}

// gather sets and returns a node's dLoss / dmu, with what its messages did to later nodes. It adds
// their part to the gradient of the tables, by d ln (K mu)_r / dW_rs = K_rs mu_s / (K mu)_r.
func (o *ordered) gather(place int, tables, byMarginal []float64) []float64 {
	dTheta, marginal := o.row(o.dTheta, place), o.row(o.marginal, place)
	clear(dTheta)
	if byMarginal != nil {
		copy(dTheta, o.row(byMarginal, int(o.order[place])))
	}
	for outlet := int(o.outletStart[place]); outlet < int(o.outletStart[place+1]); outlet++ {
		for receiver, dMessage := range o.row(o.dMessage, outlet) {
			if dMessage == 0 {
				continue
			}
			factor := o.factor(outlet)[receiver*o.States:][:o.States]
			dMessage /= leastMessage + dot(marginal, factor)
			for sender, value := range factor {
				dTheta[sender] += dMessage * value
				tables[o.outlets[outlet].index(o.States, receiver, sender)] += dMessage * value * marginal[sender]
			}
		}
	}
	return dTheta
}

// scatter completes a node's dLoss / dtheta', and passes it to the messages that it received.
func (o *ordered) scatter(place int, byPotential []float64) {
	dTheta := o.row(o.dTheta, place)
	if byPotential != nil {
		for state, value := range o.row(byPotential, int(o.order[place])) {
			dTheta[state] += value
		}
	}
	for _, a := range o.arcsInto(place) {
		dMessage := o.row(o.dMessage, int(a.outlet))
		for state, value := range dTheta {
			dMessage[state] += a.rho * value
		}
	}
}

// message is [Solver.Message]. The earlier end of an arc receives nothing.
func (o *ordered) message(edge, node int) []float64 {
	if !o.isArc(edge) {
		at := o.sliceAt(int(o.placeOf[node]))
		return o.within.message(at, int(o.slot[edge]), int(o.placeOf[node])-o.timeSlices[at].from)
	}
	message := make([]float64, o.States)
	if int(o.nodeAt(o.laterEnd(edge))) != node {
		return message
	}
	received := o.messages
	if o.lateMessages != nil && o.Times[node] > o.potentials.Revealed.Horizon {
		received = o.lateMessages
	}
	for state, value := range o.row(received, int(o.slot[edge])) {
		message[state] = o.Rho[edge] * value
	}
	return message
}
