package compare

// Spread is now called MeanSD.
type Spread = MeanSD
