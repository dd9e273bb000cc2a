package worker

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// A Spool writes messages to a file for workers, each after its length.
type Spool struct {
	file *os.File
	out  *bufio.Writer
}

// NewSpool creates the file.
func NewSpool(name string) (*Spool, error) {
	file, err := os.Create(name)
	return &Spool{file, bufio.NewWriter(file)}, err
}

// Add writes a message.
func (s *Spool) Add(message []byte) error {
	_, _ = s.out.Write(binary.AppendUvarint(s.out.AvailableBuffer(), uint64(len(message)))) // The next write repeats its error.
	_, err := s.out.Write(message)
	return err
}

// Close finishes the file.
func (s *Spool) Close() error { return errors.Join(s.out.Flush(), s.file.Close()) }

// ReadSpool calls each for every message in such a file.
func ReadSpool(name string, each func(message []byte) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	for in := bufio.NewReader(file); ; {
		size, err := binary.ReadUvarint(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		message := make([]byte, size)
		if err == nil {
			_, err = io.ReadFull(in, message)
		}
		if err == nil {
			err = each(message)
		}
		if err != nil {
			return err
		}
	}
}
