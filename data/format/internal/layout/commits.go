package layout

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// commitLogs names the formats whose log says which of a folder's files are the table, each by what gives it away.
var commitLogs = []struct{ pattern, format string }{
	{"_delta_log", "a Delta table"},
	{"metadata/*.metadata.json", "an Iceberg table"},
	{".hoodie", "a Hudi table"},
	{"snapshot/snapshot-*", "a Paimon table"},
	{"_spark_metadata", "the output of a Spark stream"},
	{"delta_0[0-9][0-9][0-9][0-9][0-9][0-9]_*/*", "a transactional Hive table"},
}

var innerFolder = regexp.MustCompile(`=|^data$|^bucket-\d+$`)

// refuseCommitLog refuses a folder that has a log of commits, or is a partition of one. Its files
// include rows that have been deleted or replaced.
func refuseCommitLog(path string) error {
	folder, _ := filepath.Abs(path)
	for {
		for _, log := range commitLogs {
			if found, _ := fs.Glob(os.DirFS(folder), log.pattern); found != nil {
				return input.Errorf(path, "this is %s, whose files may hold rows that its log of commits (%s) has deleted or replaced; read it with its own library, and save the rows as plain Parquet", log.format, found[0])
			}
		}
		if !innerFolder.MatchString(filepath.Base(folder)) {
			return nil
		}
		folder = filepath.Dir(folder)
	}
}
