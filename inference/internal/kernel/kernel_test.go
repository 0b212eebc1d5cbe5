package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// guard surrounds every buffer, so that a write outside one shows.
const guard, guardWidth = float32(-12345), 16

// trial is a random block for one kernel. Equal seeds give equal problems.
type trial struct {
	Kernel
	block   Block
	random  *rand.Rand
	buffers [][]float32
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

func zero() float64 { return 0 }

// newTrial draws tables within the spread, and potentials on a like scale.
func newTrial(k Kernel, seed uint64, spread float64) *trial {
	const tables = 3
	r := &trial{Kernel: k, random: rand.New(rand.NewPCG(seed, 1))}
	b, slots := &r.block, 0
	for range 1 + r.random.IntN(9) {
		b.Degrees = append(b.Degrees, r.random.Int32N(6))
		slots += int(b.Degrees[len(b.Degrees)-1])
	}
	seats, ports := len(b.Degrees)*k.Lanes, slots*k.Lanes
	for range seats {
		b.Step = append(b.Step, 1-r.random.Float32()/2)
	}
	b.Shape, b.LeastStep = k.Shape, 0.7
	b.Cell = make([]uint32, 0, ports+Lookahead)
	for port, cell := range r.random.Perm(ports) {
		b.Cell, b.Rho = append(b.Cell, uint32(cell*k.Stride)), append(b.Rho, r.random.Float32())
		if port%k.Lanes == 0 {
			b.Table = append(b.Table, uint32(r.random.IntN(tables)*k.TableSize()))
		}
	}
	logit := func() float64 { return -3 * spread * r.random.Float64() }
	b.Potential, b.Belief = r.buffer(seats, float32(math.Inf(-1)), logit), r.buffer(seats, BeliefFloor, func() float64 { return max(BeliefFloor, logit()) })
	b.Cells = r.buffer(ports+1, 1, func() float64 { return math.Exp(-spread * r.random.Float64()) })
	for q := range slices.Chunk(b.Cells, k.Stride) {
		q[r.random.IntN(k.States)] = 1 // as in any q that was sent
	}
	b.Marginal, b.Sum, b.Spare = r.buffer(seats, 0, zero), r.buffer(seats, 0, zero), r.buffer(k.Lanes, 0, zero)
	for _, byPort := range []*[]float32{&b.Incoming, &b.Message, &b.Change, &b.Scratch} {
		*byPort = r.buffer(ports+k.Lanes, 0, zero)
	}
	b.Tables = r.buffer(tables*k.Pack(), 0, zero)
	r.eachEntry(k.Stride, func(place, receiver int) {
		b.Tables[place] = 1
		if receiver < k.States {
			b.Tables[place] = float32(math.Exp(spread * (r.random.Float64() - 0.5)))
		}
	})
	return r
}

// eachEntry visits the tables in an order that both kernels share.
func (r *trial) eachEntry(receivers int, visit func(place, receiver int)) {
	for start := 0; start < len(r.block.Tables); start += r.TableSize() {
		for lane := range r.Lanes {
			for at := range receivers * r.States {
				visit(start+r.Place(lane, at/r.States, at%r.States), at/r.States)
			}
		}
	}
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

	b.Potential, b.Belief = r.buffer(len(b.Step), 0, r.random.NormFloat64), r.buffer(len(b.Step), 0, r.random.NormFloat64)
	b.Cells = r.buffer(len(b.Cell)+1, 0, r.random.NormFloat64)
	results["linear residual"] = []float64{float64(r.Linear(b))}
	results["linear beliefs"], results["linear messages"] = r.vectors(b.Belief, false), r.vectors(b.Cells, false)

	kernels := b.Tables
	b.Tables = r.buffer(len(kernels)/r.Stride, 0, zero)
	r.Outer(b)
	r.eachEntry(r.States, func(place, _ int) {
		results["table sums"] = append(results["table sums"], float64(b.Tables[place])*float64(kernels[place]))
	})
	return results
}

func TestVectorKernelsMatchTheirTwins(t *testing.T) {
	if !accelerate(Portable(2)).vector {
		t.Skip("this processor has no vector kernel")
	}
	for _, states := range []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 26, 33, 50} {
		for seed := range uint64(30) {
			spread := []float64{1, 8, MaxSpread}[seed%3]
			vector := newTrial(accelerate(Portable(states)), seed, spread)
			got := vector.run()
			for name, want := range newTrial(Portable(states), seed, spread).run() {
				for at, value := range want {
					if !(math.Abs(got[name][at]-value) <= 1e-5*(1+spread)) {
						t.Fatalf("%d states, seed %d: entry %d of the %s is %g, not %g", states, seed, at, name, got[name][at], value)
					}
				}
			}
			for _, whole := range vector.buffers {
				if slices.ContainsFunc(slices.Concat(whole[:guardWidth], whole[len(whole)-guardWidth:]), func(v float32) bool { return v != guard }) {
					t.Fatalf("%d states, seed %d: a write outside a buffer", states, seed)
				}
			}
		}
	}
}

func TestElementaryFunctions(t *testing.T) {
	for x := float32(BeliefFloor); x <= 0; x += 0.0137 {
		power := scaledExponential(x)
		if want := Scale * math.Exp(float64(x)); math.Abs(float64(power)/want-1) > 1e-5 {
			t.Fatalf("exp(%g) is %g, not %g", x, power, want)
		}
		if want := math.Log(float64(power)); math.Abs(float64(logarithm(power))-want) > 2e-7*(1+math.Abs(want)) {
			t.Fatalf("ln(%g) is %g, not %g", power, logarithm(power), want)
		}
	}
}
