package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// regime is how a trial draws its numbers.
type regime struct {
	name      string
	spread    float64 // of the tables; the potentials and messages are on a like scale
	extreme   bool    // most numbers lie at the ends of their ranges
	subnormal bool    // so is half of what may be small
}

var regimes = []regime{
	{name: "weak", spread: 1},
	{name: "strong", spread: 8},
	{name: "strongest", spread: MaxRange},
	{name: "extreme", spread: MaxRange, extreme: true},
	{name: "subnormal", spread: 8, subnormal: true},
}

// guard surrounds every buffer, so that a write outside one shows.
const guard, guardWidth = float32(-12345), 16

const trialTables = 3

// trial is a random block for one kernel. Equal seeds give equal problems.
type trial struct {
	Kernel
	regime
	seed    uint64
	block   Block
	tables  [][]float32 // by table and lane: K, a row for each state of the receiver
	random  *rand.Rand
	buffers [][]float32
}

func (r *trial) String() string {
	return fmt.Sprintf("%d states, diagonal %t, %s, seed %d", r.States, r.Diagonal, r.name, r.seed)
}

// buffer returns vectors whose entries are drawn, and are padding beyond States.
func (r *trial) buffer(vectors int, padding float32, draw func() float64) []float32 {
	whole := slices.Repeat([]float32{guard}, vectors*r.Stride+2*guardWidth)
	inner := whole[guardWidth : len(whole)-guardWidth : len(whole)-guardWidth]
	for at := range inner {
		inner[at] = padding
		if at%r.Stride < r.States {
			inner[at] = float32(draw())
		}
	}
	r.buffers = append(r.buffers, whole)
	return inner
}

func (r *trial) wroteOutside() bool {
	return slices.ContainsFunc(r.buffers, func(whole []float32) bool {
		guards := slices.Concat(whole[:guardWidth], whole[len(whole)-guardWidth:])
		return slices.ContainsFunc(guards, func(value float32) bool { return value != guard })
	})
}

func zero() float64 { return 0 }

// share draws from [0, 1].
func (r *trial) share() float64 {
	if r.extreme {
		return float64(r.random.IntN(2))
	}
	return r.random.Float64()
}

// shrink makes a number subnormal, if the regime calls for that.
func (r *trial) shrink(value float64) float64 {
	if r.subnormal && r.random.IntN(2) == 0 {
		return value * 0x1p-135
	}
	return value
}

func (r *trial) logit() float64 {
	if r.extreme {
		return []float64{0, -87, -104, BeliefFloor, -1e4, -math.MaxFloat32, math.Inf(-1)}[r.random.IntN(7)]
	}
	return r.shrink(-3 * r.spread * r.share())
}

func (r *trial) message() float64 {
	if r.extreme {
		return max(MessageFloor, r.share())
	}
	return math.Exp(-r.spread * r.share())
}

func (r *trial) change() float64 { return r.shrink(r.random.NormFloat64()) }

// newTrial draws a block. It may have no groups, and a group may have no slots.
func newTrial(k Kernel, g regime, seed uint64) *trial {
	r := &trial{Kernel: k, regime: g, seed: seed, random: rand.New(rand.NewPCG(seed, uint64(k.States)))}
	b, slots := &r.block, 0
	for range r.random.IntN(10) {
		b.Degrees = append(b.Degrees, r.random.Int32N(6))
		slots += int(b.Degrees[len(b.Degrees)-1])
	}
	seats, ports := len(b.Degrees)*k.Lanes, slots*k.Lanes
	for range seats {
		b.Step = append(b.Step, 1-float32(r.share())/2)
	}
	b.Shape, b.LeastStep = k.Shape, 0.7
	b.Cell = make([]uint32, 0, ports+Lookahead)
	for port, cell := range r.random.Perm(ports) {
		b.Cell, b.Rho = append(b.Cell, uint32(cell*k.Stride)), append(b.Rho, float32(r.shrink(r.share())))
		if port%k.Lanes == 0 {
			b.Table = append(b.Table, uint32(r.random.IntN(trialTables)*k.TableSize()))
		}
	}
	b.Potential = r.buffer(seats, float32(math.Inf(-1)), r.logit)
	for potential := range slices.Chunk(b.Potential, k.Stride) {
		potential[r.random.IntN(k.States)] = 0 // as in any that was loaded
	}
	b.Belief = r.buffer(seats, BeliefFloor, func() float64 { return max(BeliefFloor, r.logit()) })
	b.Cells = r.buffer(ports+1, 1, r.message)
	for q := range slices.Chunk(b.Cells, k.Stride) {
		q[r.random.IntN(k.States)] = 1 // as in any that was sent
	}
	b.Marginal, b.Sum, b.Spare = r.buffer(seats, 0, zero), r.buffer(seats, 0, zero), r.buffer(k.Lanes, 0, zero)
	for _, byPort := range []*[]float32{&b.Incoming, &b.Message, &b.Change, &b.Scratch} {
		*byPort = r.buffer(ports+k.Lanes, 0, zero)
	}
	b.Tables = r.buffer(trialTables*k.Pack(), 0, zero)
	for at := range trialTables * k.Lanes {
		table := r.drawTable()
		r.tables = append(r.tables, table)
		k.Store(b.Tables[at/k.Lanes*k.TableSize():], at%k.Lanes, func(receiver, sender int) float32 { return table[receiver*k.States+sender] })
	}
	return r
}

func (r *trial) drawTable() []float32 {
	power := func() float32 { return float32(math.Exp(r.spread * (r.share() - 0.5))) }
	table := slices.Repeat([]float32{power()}, r.States*r.States)
	least := table[0] * float32(math.Exp(-MaxRepulsion))
	for at := range table {
		switch {
		case !r.Diagonal:
			table[at] = power()
		case at%(r.States+1) == 0:
			table[at] = max(least, power())
		}
	}
	return table
}

// vectors returns the entries that are not padding; as shares of their vector's
// sum, if only their ratios matter.
func (r *trial) vectors(values []float32, shares bool) (kept []float64) {
	for vector := range slices.Chunk(values, r.Stride) {
		total := 1.0
		if shares {
			total = 0
			for _, value := range vector[:r.States] {
				total += float64(value)
			}
		}
		for _, value := range vector[:r.States] {
			kept = append(kept, float64(value)/total)
		}
	}
	return kept
}

// run makes each pass in turn, and returns what they leave.
func (r *trial) run() map[string][]float64 {
	b, results := &r.block, map[string][]float64{}
	results["residual"] = []float64{float64(r.Forward(b))}
	results["marginals"], results["messages"] = r.vectors(b.Marginal, true), r.vectors(b.Cells, true)
	results["beliefs"] = r.vectors(b.Belief, false)

	b.Potential, b.Belief = r.buffer(len(b.Step), 0, r.change), r.buffer(len(b.Step), 0, r.change)
	b.Cells = r.buffer(len(b.Cell)+1, 0, r.change)
	results["linear residual"] = []float64{float64(r.Linear(b))}
	results["linear beliefs"], results["linear messages"] = r.vectors(b.Belief, false), r.vectors(b.Cells, false)

	b.Tables = r.buffer(trialTables*r.Pack(), 0, zero)
	r.Outer(b)
	var gradient []float64
	for at, table := range r.tables {
		sums := b.Tables[at/r.Lanes*r.TableSize():]
		r.EachSum(at%r.Lanes, func(receiver, sender, place int) {
			gradient = append(gradient, float64(sums[place])*float64(table[receiver*r.States+sender]))
		})
	}
	results["table sums"] = gradient
	return results
}
