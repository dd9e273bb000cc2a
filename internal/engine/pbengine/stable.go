package pbengine

// AppendStable is Append with the option Deterministic, whether or not the engine has it.
func (x *Engine) AppendStable(dst []byte, v any) ([]byte, error) {
	options := x.options
	options.Deterministic = true
	stable := New(options)
	stable.numbering = x.numbering
	return stable.Append(dst, v)
}
