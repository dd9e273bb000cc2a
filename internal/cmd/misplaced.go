package cmd

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/capturefile"
	"github.com/marshalyard/yard/internal/cmd/cpuprofile"
	"github.com/marshalyard/yard/internal/cmd/gate"
)

// A fileKind is a kind of file that has a flag of its own.
type fileKind struct {
	flag, title string
	matches     func(name string) bool
	isJSON      bool // isJSON is whether such a file can also be a sample.
}

var fileKinds = []fileKind{
	{flag: "capture", title: "a capture", matches: isCapture},
	{flag: cpuProfileFlag, title: "a CPU profile", matches: isCPUProfile},
	{flag: "against", title: "a report", matches: isReport, isJSON: true},
}

func isCapture(name string) bool {
	_, fileErr := capturefile.Read(name)
	_, folderErr := capturefile.ReadFolder(name)
	return fileErr == nil || folderErr == nil
}

func isCPUProfile(name string) bool {
	_, err := cpuprofile.Read(name)
	return err == nil
}

func isReport(name string) bool {
	_, err := gate.Open(name)
	return err == nil
}

// explainMisplacedFiles replaces a command's error if it was given a capture, a profile or a report in the place
// of something else. The reader that refused the file can say only what the file is not.
func explainMisplacedFiles(c *cobra.Command) {
	run := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		err := run(c, args)
		if err == nil || errors.Is(err, errFound) {
			return err
		}
		for _, kind := range fileKinds {
			for _, name := range kind.otherPlaces(c, args) {
				if canReadAgain(name) && kind.matches(name) {
					return fmt.Errorf("%s is %s: give it to yard bench --%s", display.Printable(name), kind.title, kind.flag)
				}
			}
		}
		return err
	}
}

// otherPlaces returns the files that the command was given where this kind does not belong.
func (k fileKind) otherPlaces(c *cobra.Command, args []string) (names []string) {
	if !k.isJSON {
		names = append(names, args...)
	}
	for _, other := range fileKinds {
		if other.flag != k.flag && c.Flags().Changed(other.flag) {
			names = append(names, c.Flags().Lookup(other.flag).Value.String())
		}
	}
	return names
}

// canReadAgain reports whether a name is that of a folder, or of a file that is no pipe and is quick to read.
func canReadAgain(name string) bool {
	const largest = 64 << 20
	info, err := os.Stat(name)
	return err == nil && (info.IsDir() || info.Mode().IsRegular() && info.Size() <= largest)
}
