package format3

import "github.com/ballast-ml/ballast/model/internal/format2"

type Used struct {
	format2.Used
}
