package format

import "github.com/ballast-ml/ballast/data"

// Options says how to read. Its zero value suits most data. Beside each field
// is its flag in the ballast command, which is the name that messages use.
type Options struct {
	// Reading holds the choices that a model stores.
	Reading data.Reading

	// These name tables one by one, in place of a path or of the file that
	// would be found there.
	Nodes    string // --nodes
	Edges    string // --edges
	Features string // --features: sparse features, as id,feature,value or a JSON map
	Labels   string // --labels: id,label and perhaps split

	// Encoding names the encoding of text files, such as "iso-8859-2" or
	// "shift_jis". A byte-order mark overrides it. If it is empty, text is read
	// as Unicode or else as Windows-1252. A model does not store it.
	Encoding string // --encoding

	// Predicting says that the data is for a model already trained. It need
	// not have labels, nor the columns that Reading names as ID, Label, Split,
	// Example, Source, Target or Ignore; and a column that cannot be read is
	// left out unless Reading names it as a feature.
	Predicting bool

	// MaxMemory is the most memory, in bytes, that reading the graph and
	// training on it may be estimated to need. Zero means that of the machine.
	MaxMemory int64 // --max-memory
}
