package format

import (
	"fmt"

	"github.com/ballast-ml/ballast/data/format/internal/layout"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Related names a table that says more about the nodes, such as the orders of customers.
// Its rows are joined to the nodes or summarised for each, as docs/tables.md describes.
type Related struct {
	Path string
	Key  string // the column that it shares with the nodes, which may be their id
}

// openRelated opens the related tables. They join the data set's other tables once they have been read.
func openRelated(set *table.Dataset, related []Related) error {
	for _, r := range related {
		if r.Path == "" || r.Key == "" {
			return fmt.Errorf("--table needs a file and its key, as in orders.csv:customer, not %q", r.Path+":"+r.Key)
		}
		t, err := layout.OpenTable(set, r.Path, "related", table.NewVocabulary([]string{r.Key, set.Reading.Time}))
		if err != nil {
			return err
		}
		set.Related = append(set.Related, table.Related{Table: t, Key: r.Key})
	}
	set.Tables = nil
	return nil
}
