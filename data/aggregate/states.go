package aggregate

import (
	"math"
	"slices"
)

// lookbacks are the numbers of rows to look back. Counting rows, not hours, suits any unit of time and any pace.
var lookbacks = [...]int{1, 3, longestLookback}

const longestLookback = 10

// recent counts values, and remembers the latest.
type recent struct {
	n      int
	values [longestLookback]float64
}

func (r *recent) push(value float64, times int) {
	for i := range min(times, longestLookback) {
		r.values[(r.n+i)%longestLookback] = value
	}
	r.n += times
}

// back returns the latest value for 1, the one before it for 2, and so on.
func (r *recent) back(steps int) float64 { return r.values[(r.n-steps)%longestLookback] }

// mean returns that of the latest values, or of all if there are fewer; NaN if there are none.
func (r *recent) mean(latest int) float64 {
	latest = min(latest, r.n)
	sum := 0.0
	for steps := range latest {
		sum += r.back(steps + 1)
	}
	return sum / float64(latest)
}

// pace is the state of how many rows there were, and when.
type pace struct {
	nodeTimes []float64 // nil if the table has no times

	count, rate, sinceFirst output
	sinceLast               [len(lookbacks)]output

	times recent
	first float64
}

func (p *pace) reset() { p.times, p.first = recent{}, math.Inf(1) }

func (p *pace) add(times []float64) {
	p.first = min(p.first, times[0])
	p.times.push(times[0], len(times))
}

func (p *pace) read(node int32) {
	n := p.times.n
	p.count.set(node, float64(n))
	if p.nodeTimes == nil || n == 0 {
		return
	}
	now := p.nodeTimes[node]
	p.sinceFirst.set(node, now-p.first)
	p.rate.set(node, float64(n)/(now-p.first))
	for i, steps := range lookbacks {
		if steps <= n {
			p.sinceLast[i].set(node, now-p.times.back(steps))
		}
	}
}

// amounts is the state of a number. It passes over blanks. Rows of one time have
// no order, so among the latest values each of them counts as their mean.
type amounts struct {
	total, mean, least, greatest output
	meanOfLast                   [len(lookbacks)]output

	latest         recent
	sum, low, high float64
}

func (a *amounts) reset() { a.latest, a.sum, a.low, a.high = recent{}, 0, math.Inf(1), math.Inf(-1) }

func (a *amounts) add(values []float64) {
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return
	}
	slices.Sort(values) // which fixes the order of the sum
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	a.sum += sum
	a.low, a.high = min(a.low, values[0]), max(a.high, values[len(values)-1])
	a.latest.push(sum/float64(len(values)), len(values))
}

func (a *amounts) read(node int32) {
	a.total.set(node, a.sum)
	if a.latest.n == 0 {
		return
	}
	a.mean.set(node, a.sum/float64(a.latest.n))
	a.least.set(node, a.low)
	a.greatest.set(node, a.high)
	for i, latest := range lookbacks {
		a.meanOfLast[i].set(node, a.latest.mean(latest))
	}
}

// variety is the state of how many different values a category had.
type variety struct {
	distinct output

	round  int32   // counts the keys, from 1
	seenIn []int32 // by level, the last round that had it
	n      int
}

func (v *variety) reset() { v.round, v.n = v.round+1, 0 }

func (v *variety) add(codes []float64) {
	for _, code := range codes {
		if !math.IsNaN(code) && v.seenIn[int(code)] != v.round {
			v.seenIn[int(code)] = v.round
			v.n++
		}
	}
}

func (v *variety) read(node int32) { v.distinct.set(node, float64(v.n)) }
