package input

import (
	"errors"
	"io"
)

// ReadBinary calls each with the decompressed bytes of every named file. "-" is standard input.
func ReadBinary(names []string, options Options, each func(name string, r io.Reader) error) error {
	for _, name := range names {
		s, err := open(name, options.Stdin, false)
		if err != nil {
			return err
		}
		err = each(s.name, binaryReader{s, options.BeforeRead})
		s.close()
		if err != nil {
			return err
		}
	}
	return nil
}

type binaryReader struct {
	source     *source
	beforeRead func() error
}

func (r binaryReader) Read(b []byte) (int, error) {
	if r.beforeRead != nil {
		if err := r.beforeRead(); err != nil {
			return 0, err
		}
	}
	n, err := r.source.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fileError(r.source.name, r.source.explain(err))
	}
	return n, err
}
