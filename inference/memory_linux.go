package inference

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages cuts the TLB misses of random accesses to a large
// array. It is only advice, so a refusal is ignored.
func preferHugePages(values []float32) {
	const worthwhile = 1 << 20
	if len(values) < worthwhile {
		return
	}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values))
	skip := -uintptr(unsafe.Pointer(&values[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(bytes[skip:], unix.MADV_HUGEPAGE)
}
