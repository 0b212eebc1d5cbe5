package data

// Warning is a likely mistake in some data, or a change in it. Programs go by its Code and
// Subject, since the wording may change. In JSON it is its Text alone.
type Warning struct {
	Code    string // the kind, such as "leak"
	Subject string // the table, column, feature or class that it is about, if any
	Text    string
}

// String returns the text.
func (w Warning) String() string { return w.Text }

// MarshalText returns the text.
func (w Warning) MarshalText() ([]byte, error) { return []byte(w.Text), nil }
