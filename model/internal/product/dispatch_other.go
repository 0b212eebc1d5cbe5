//go:build !amd64 && !arm64

package product

func accelerated() addRows { return nil }
