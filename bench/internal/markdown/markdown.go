// Package markdown prints tables that can be pasted into the manual.
package markdown

import (
	"fmt"
	"strings"
)

// Head starts a table.
func Head(titles ...string) {
	fmt.Println()
	Row(titles...)
	fmt.Println(strings.Repeat("|---", len(titles)) + "|")
}

// Row prints one row.
func Row(cells ...string) {
	fmt.Println("|", strings.Join(cells, " | "), "|")
}
