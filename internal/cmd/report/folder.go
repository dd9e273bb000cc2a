package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// A Folder is where --out puts a report's files.
type Folder string

// The source files start with writtenMark. Any others of their names are the user's.
const (
	goFile      = "types.go"
	protoFile   = "types.proto"
	writtenMark = "// Written by yard bench.\n\n"
)

// Prepare makes the folder, so that a run is not wasted on one that cannot be used.
func (f Folder) Prepare() error {
	err := os.MkdirAll(string(f), 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(string(f), ""); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	for _, name := range []string{goFile, protoFile} {
		if old, err := os.ReadFile(f.path(name)); err == nil && !bytes.HasPrefix(old, []byte(writtenMark)) {
			return fmt.Errorf("--out would overwrite %s, which yard did not write: choose another folder", f.path(name))
		}
	}
	return nil
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Profiles returns the folder for profiles.
func (f Folder) Profiles() string { return f.path("profiles") }

// Write saves the report in every format, and its types.
func (f Folder) Write(r *Report) error {
	var typed Typed
	if r.Typed != nil {
		typed = *r.Typed
	}
	figures, write := "bench.txt", r.WriteBenchmarks
	if r.Mode == SoakMode {
		figures, write = "soak.csv", r.WriteCSV
	}
	return errors.Join(
		f.write("report.json", r.WriteJSON), f.write(figures, write), f.write("report.html", r.WriteHTML),
		f.writeSource(goFile, typed.GoSource), f.writeSource(protoFile, typed.Proto),
	)
}

func (f Folder) write(name string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return os.WriteFile(f.path(name), content.Bytes(), 0o666)
}

func (f Folder) writeSource(name, source string) error {
	if source != "" {
		return os.WriteFile(f.path(name), []byte(writtenMark+source), 0o666)
	}
	if err := os.Remove(f.path(name)); !errors.Is(err, os.ErrNotExist) { // An earlier run's file would not match the report.
		return err
	}
	return nil
}
