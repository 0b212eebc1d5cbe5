package format

import "context"

func ReadTable(ctx context.Context, path string, names ...string) (*Table, error) {
	return Options{}.ReadTable(ctx, path, names...)
}

var WriteTables = WriteGraph
