package boost

import "math"

// sortValues sorts numbers by a radix sort, which has no comparison to mispredict. None may be NaN.
func sortValues(values []float32) {
	const digits, sign = 4, 1 << 31
	keys, spare := make([]uint32, len(values)), make([]uint32, len(values))
	var counts [digits][256]int32
	for at, value := range values {
		// Keys are in the numbers' order: a negative number has every bit flipped, and another its sign.
		bits := math.Float32bits(value)
		key := bits ^ (uint32(int32(bits)>>31) | sign)
		keys[at] = key
		counts[0][uint8(key)]++
		counts[1][uint8(key>>8)]++
		counts[2][uint8(key>>16)]++
		counts[3][uint8(key>>24)]++
	}
	for digit := range digits {
		next, shift := &counts[digit], 8*digit
		if len(keys) == 0 || int(next[uint8(keys[0]>>shift)]) == len(keys) {
			continue // the keys all share this digit
		}
		var start int32
		for at, count := range next {
			next[at] = start
			start += count
		}
		for _, key := range keys {
			place := &next[uint8(key>>shift)]
			spare[*place] = key
			*place++
		}
		keys, spare = spare, keys
	}
	for at, key := range keys {
		values[at] = math.Float32frombits(key ^ (uint32(int32(^key)>>31) | sign))
	}
}
