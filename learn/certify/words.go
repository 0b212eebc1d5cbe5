package certify

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

func percentUp(share float64) string { return fmt.Sprintf("%.1f%%", 100*bound.RoundUp(share, 3)) }

// percent writes a share that the user chose, with all of its digits.
func percent(share float64) string { return fmt.Sprintf("%.12g%%", 100*share) }

// figureUp rounds a value of 1 or more up to three digits.
func figureUp(value float64) string {
	return fmt.Sprintf("%.3g", bound.RoundUp(value, 2-int(math.Floor(math.Log10(value)))))
}

func confidence(delta float64) string {
	if delta < 1e-9 {
		return fmt.Sprintf("1 - %g", delta)
	}
	return percent(1 - delta)
}

// count writes "1 node" or "2,708 nodes".
func count(number int, noun string) string { return english.Plural(number, noun, "") }

func number(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
