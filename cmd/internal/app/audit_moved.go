package app

// read is now load, whose result goes in certify.Options.Audit.
func (a *audit) read(s *state, encoding string) ([][]string, error) {
	filled, err := a.load(s, encoding)
	if filled == nil {
		return nil, err
	}
	return filled.Table(), nil
}
