package main

import (
	"fmt"
	"slices"
	"strconv"
)

// instruction is a line of arm64 assembly. It has a format, an opcode, a label or a comment.
type instruction struct {
	format   string
	opcode   opcode
	operands []any
	label    label
	comment  string
}

type label string

const moveFormat = "VMOV V%v.B16, V%v.B16"

// text returns the line, once the registers have their numbers.
func (in instruction) text() string {
	switch {
	case in.label != "":
		return fmt.Sprintf("\n%s:\n", in.label)
	case in.comment != "":
		return fmt.Sprintf("\n\t// %s\n", in.comment)
	case in.opcode != opcode{}:
		return "\t" + in.opcode.word(in.operands) + "\n"
	case in.format == moveFormat && in.registers()[0].number == in.registers()[1].number:
		return ""
	}
	return "\t" + fmt.Sprintf(in.format, in.operands...) + "\n"
}

func (in instruction) registers() (found []*register) {
	for _, value := range in.operands {
		if r, ok := value.(*register); ok {
			found = append(found, r)
		}
	}
	return found
}

// register is a general or a SIMD register, whose number allocate chooses. The first
// instruction that names it must write it whole.
type register struct {
	simd   bool
	number int
}

func newGeneral() *register { return &register{} }
func newSIMD() *register    { return &register{simd: true} }

func (r *register) String() string { return strconv.Itoa(r.number) }

// usable leaves alone R18, which is the platform's, and R27 to R31, which are Go's.
func (r register) usable() bool { return r.simd || r.number < 27 && r.number != 18 }

// lifetime is the first and the last instruction at which a register matters.
type lifetime struct{ first, last int }

func lifetimes(code []instruction) map[*register]lifetime {
	lives := map[*register]lifetime{}
	labels := map[label]int{}
	for at, in := range code {
		labels[in.label] = at
		for _, r := range in.registers() {
			life, seen := lives[r]
			if !seen {
				life.first = at
			}
			lives[r] = lifetime{life.first, at}
		}
		// A branch backward ends a loop. What the loop took from outside lives through it.
		for _, value := range in.operands {
			target, _ := value.(label)
			start, backward := labels[target]
			if target == "" || !backward {
				continue
			}
			for r, life := range lives {
				if life.first < start && life.last > start {
					lives[r] = lifetime{life.first, at}
				}
			}
		}
	}
	return lives
}

// allocate numbers the registers by a linear scan. Nothing is spilled.
func allocate(code []instruction) {
	lives := lifetimes(code)
	var live []*register
	for at, in := range code {
		// An instruction reads before it writes, so its result may replace a source.
		live = slices.DeleteFunc(live, func(r *register) bool { return lives[r].last <= at })
		for _, r := range in.registers() {
			if lives[r].first != at {
				continue
			}
			preferred := 0
			if in.format == moveFormat {
				preferred = in.registers()[0].number // which would spare the move
			}
			r.number = freeNumber(live, r.simd, preferred)
			live = append(live, r)
		}
	}
}

func freeNumber(live []*register, simd bool, preferred int) int {
	for i := range 32 {
		candidate := register{simd, (preferred + i) % 32}
		if candidate.usable() && !slices.ContainsFunc(live, func(r *register) bool { return *r == candidate }) {
			return candidate.number
		}
	}
	panic("out of registers")
}
