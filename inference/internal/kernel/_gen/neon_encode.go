package main

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// opcode is an instruction on four 32-bit elements that Go's assembler lacks.
type opcode struct {
	mnemonic string
	bits     uint32 // with every operand 0
}

var (
	elementwise = map[operation]opcode{
		add:         {"fadd", 0x4e20d400},
		subtract:    {"fsub", 0x4ea0d400},
		multiply:    {"fmul", 0x6e20dc00},
		divide:      {"fdiv", 0x6e20fc00},
		maximum:     {"fmaxnm", 0x4e20c400},
		greater:     {"fcmgt", 0x6ea0e400},
		maximumBits: {"smax", 0x4ea06400},
		greaterBits: {"cmgt", 0x4ea03400},
		shiftRight:  {"sshr", 0x4f000400},
	}

	// These combine neighbouring elements: the left register's, and then the right's.
	pairwise = map[operation]opcode{
		add:         {"faddp", 0x6e20d400},
		maximum:     {"fmaxnmp", 0x6e20c400},
		maximumBits: {"smaxp", 0x4ea0a400},
	}

	convert = opcode{"scvtf", 0x4e21d800}
)

// word encodes an instruction, whose operands are in Arm's order: the result, and
// then the sources. It panics unless a disassembler reads back what its comment says.
func (op opcode) word(operands []any) string {
	bits := op.bits
	var names []string
	for i, value := range operands {
		position := []int{0, 5, 16}[i]
		switch value := value.(type) {
		case *register:
			bits |= uint32(value.number) << position
			names = append(names, fmt.Sprintf("v%v.4s", value))
		case int: // a right shift's count is stored as twice the element's bits, less the count
			bits |= uint32(64-value) << position
			names = append(names, fmt.Sprint("#", value))
		}
	}
	meant := op.mnemonic + " " + strings.Join(names, ", ")
	read := arm64asm.GNUSyntax(must(arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, bits))))
	if read != meant {
		panic(fmt.Sprintf("%#08x is %s, not %s", bits, read, meant))
	}
	return fmt.Sprintf("WORD $%#08x // %s", bits, meant)
}
