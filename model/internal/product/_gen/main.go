// Command _gen writes the AVX2 twin of portableRows.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// unroll is how many independent sums hide the latency of an addition.
const unroll = 4

func main() {
	TEXT("avx2Rows", NOSPLIT, "func(dst []float32, start []int, column []int32, value, src []float32, width, stride int)")
	Pragma("noescape")
	dst, start := Load(Param("dst").Base(), GP64()), Load(Param("start").Base(), GP64())
	column, value := Load(Param("column").Base(), GP64()), Load(Param("value").Base(), GP64())
	rows, rowBytes := Load(Param("start").Len(), GP64()), Load(Param("stride"), GP64())
	SHLQ(U8(2), rowBytes)

	Label("row")
	DECQ(rows)
	JZ(LabelRef("done"))
	src, remaining := Load(Param("src").Base(), GP64()), GP64()
	MOVQ(rowBytes, remaining)

	// pass makes so many registers of a row at once, while that many remain.
	pass := func(name string, registers int) {
		Label(name)
		CMPQ(remaining, U8(32*registers))
		JB(LabelRef(name + "end"))
		sums := make([][unroll]VecVirtual, registers)
		for r := range sums {
			for i := range unroll {
				sums[r][i] = YMM()
				VXORPS(sums[r][i], sums[r][i], sums[r][i])
			}
		}
		at, end := GP64(), GP64()
		MOVQ(Mem{Base: start}, at)
		MOVQ(Mem{Base: start, Disp: 8}, end)
		entries := func(name string, count int) {
			next := GP64()
			Label(name)
			LEAQ(Mem{Base: at, Disp: count}, next)
			CMPQ(next, end)
			JA(LabelRef(name + "end"))
			for i := range count {
				terms, factor := GP64(), YMM()
				MOVL(Mem{Base: column, Index: at, Scale: 4, Disp: 4 * i}, terms.As32())
				IMULQ(rowBytes, terms)
				ADDQ(src, terms)
				VBROADCASTSS(Mem{Base: value, Index: at, Scale: 4, Disp: 4 * i}, factor)
				for r := range sums {
					VFMADD231PS(Mem{Base: terms, Disp: 32 * r}, factor, sums[r][i])
				}
			}
			MOVQ(next, at)
			JMP(LabelRef(name))
			Label(name + "end")
		}
		entries(name+"many", unroll)
		entries(name+"one", 1)
		for r, sum := range sums {
			VADDPS(sum[1], sum[0], sum[0])
			VADDPS(sum[3], sum[2], sum[2])
			VADDPS(sum[2], sum[0], sum[0])
			VADDPS(Mem{Base: dst, Disp: 32 * r}, sum[0], sum[0])
			VMOVUPS(sum[0], Mem{Base: dst, Disp: 32 * r})
		}
		ADDQ(U8(32*registers), dst)
		ADDQ(U8(32*registers), src)
		SUBQ(U8(32*registers), remaining)
		JMP(LabelRef(name))
		Label(name + "end")
	}
	pass("pair", 2) // a whole cache line
	pass("single", 1)
	ADDQ(U8(8), start)
	JMP(LabelRef("row"))

	Label("done")
	VZEROUPPER()
	RET()
	Generate()
}
