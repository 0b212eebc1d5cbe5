//go:build amd64 || arm64

package kernel

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/ballast-ml/ballast/inference/internal/kernel/control"
)

// twins returns portable kernels of every kind of shape, and their vector twins.
func twins(t *testing.T) (portable, vector []Kernel) {
	if runtime.GOARCH == "amd64" && !accelerate(Portable(2)).vector {
		t.Skip("this processor has no vector kernel")
	}
	for _, states := range []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 26, 32, 33, 50} {
		k := Portable(states)
		portable, vector = append(portable, k), append(vector, accelerate(k))
		if !accelerate(k).vector {
			t.Fatalf("%d states have no vector kernel", states)
		}
		if k.GainsFromDiagonal() {
			portable, vector = append(portable, k.ForDiagonal()), append(vector, accelerate(k).ForDiagonal())
		}
	}
	return portable, vector
}

func TestVectorKernelsMatchTheirTwins(t *testing.T) {
	portable, vector := twins(t)
	for i := range portable {
		for seed := range uint64(10 * len(regimes)) {
			g := regimes[int(seed)%len(regimes)]
			r := newTrial(vector[i], g, seed)
			got := r.run()
			for name, want := range newTrial(portable[i], g, seed).run() {
				for at, value := range want {
					if !(math.Abs(got[name][at]-value) <= 1e-5*(1+g.spread)) {
						t.Fatalf("%v: entry %d of the %s is %g, not %g", r, at, name, got[name][at], value)
					}
				}
			}
			if r.wroteOutside() {
				t.Fatalf("%v: a write outside a buffer", r)
			}
		}
	}
}

// AVX2 and NEON round the same operations in the same order. The checksum is of every
// buffer, and changes with the kernels' arithmetic or the trials; take it from either.
func TestBothProcessorsGiveTheSameBits(t *testing.T) {
	const want = "201088e145ec6167"
	_, vector := twins(t)
	checksum := sha256.New()
	for _, k := range vector {
		for seed, g := range regimes {
			r := newTrial(k, g, uint64(seed))
			results := r.run()
			residuals := []float32{float32(results["residual"][0]), float32(results["linear residual"][0])}
			for _, values := range append(r.buffers, residuals) {
				err := binary.Write(checksum, binary.LittleEndian, values)
				if err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	got := fmt.Sprintf("%.8x", checksum.Sum(nil))
	if got != want {
		t.Errorf("the checksum is %s, not %s", got, want)
	}
}

// Differentiate learns from the residual that its run has diverged.
func TestANaNReachesTheLinearResidual(t *testing.T) {
	_, vector := twins(t)
	for _, k := range vector {
		r := newTrial(k, regimes[0], 1)
		for seed := uint64(2); len(r.block.Degrees) == 0; seed++ {
			r = newTrial(k, regimes[0], seed)
		}
		r.Forward(&r.block)
		for lane := range k.Lanes {
			r.block.Potential, r.block.Belief = r.buffer(len(r.block.Step), 0, r.change), r.buffer(len(r.block.Step), 0, r.change)
			r.block.Cells = r.buffer(len(r.block.Cell)+1, 0, r.change)
			r.block.Belief[lane*k.Stride+k.States-1] = float32(math.NaN())
			residual := r.Linear(&r.block)
			if !math.IsNaN(float64(residual)) {
				t.Errorf("%v, lane %d: the residual is %g", r, lane, residual)
			}
		}
	}
}

func TestKernelsRestoreTheControlRegister(t *testing.T) {
	// Flags record which exceptions have occurred; FPCR has none.
	bits := map[string]struct{ flags, flush, towardZero uint32 }{
		"amd64": {0x3f, 0x8040, 3 << 13},
		"arm64": {0, 1 << 24, 3 << 22},
	}[runtime.GOARCH]
	_, vector := twins(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	usual := control.Get() &^ (bits.flags | bits.flush) // a faulty kernel may have run already
	for _, k := range vector {
		for _, before := range []uint32{usual, usual | bits.flush, usual | bits.towardZero} {
			b := &newTrial(k, regimes[len(regimes)-1], 1).block
			for pass, run := range []func(){func() { k.Forward(b) }, func() { k.Linear(b) }, func() { k.Outer(b) }} {
				control.Set(before)
				run()
				after := control.Get() &^ bits.flags
				control.Set(usual)
				if after != before {
					t.Fatalf("%d states, diagonal %t, pass %d: the register went from %#x to %#x", k.States, k.Diagonal, pass, before, after)
				}
			}
		}
	}
}
