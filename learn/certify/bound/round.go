package bound

import "math"

// RoundUp returns the least multiple of 10^-places that is not below the value.
// An upper bound that is shown with fewer digits must be rounded this way.
func RoundUp(value float64, places int) float64 {
	steps := math.Pow(10, float64(places))
	multiple := math.Round(value * steps)
	if multiple/steps < value {
		multiple++
	}
	return multiple / steps
}
