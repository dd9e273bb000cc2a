// Package capturefile writes and reads the files of package capture.
//
// A file has four parts, each of which ends with a newline:
//
//	yardcapture 1      the format's version
//	{"program": ...}   a File as one line of JSON, with the size of each sample
//	...                the bytes of each sample, in the order of that line
//	end 0a1b2c3d       the CRC-32 (IEEE) of all that comes before
//
// A reader ignores members of the JSON that it does not know, so adding one needs no new version.
package capturefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// Version is the version of the format that this package writes and reads.
	Version = 1
	// Extension ends the name of each finished file.
	Extension = ".yardcapture"

	magic = "yardcapture "
)

// These are the causes for which a file is refused.
var (
	ErrForeign   = errors.New("not a yard capture")
	ErrVersion   = errors.New("the capture has another format version")
	ErrTruncated = errors.New("the capture is truncated")
	ErrDamaged   = errors.New("the capture is damaged")
)

// A File is all that one recorder has seen.
type File struct {
	// Program is the import path of the program's package main, if the build recorded it.
	Program string    `json:"program"`
	Started time.Time `json:"started"`
	Written time.Time `json:"written"`
	// Closed is false if the recorder was still running, so that later calls may be missing.
	Closed bool `json:"closed"`
	// Scrubbed is false if the samples are the messages as they were.
	Scrubbed bool `json:"scrubbed"`
	// Untracked counts the calls whose types were past the recorder's limit.
	Untracked uint64    `json:"untracked"`
	Traffic   []Traffic `json:"traffic"`
}

// Traffic is the successful calls of one codec on one Go type.
type Traffic struct {
	Type        Type   `json:"type"`
	Codec       string `json:"codec"`
	ContentType string `json:"content_type"`
	Encodes     uint64 `json:"encodes"`
	Decodes     uint64 `json:"decodes"`
	// CountsOnly says why no samples were taken, if none were.
	CountsOnly string `json:"counts_only,omitempty"`
	// TooLarge counts the calls whose messages were too large to be samples.
	TooLarge uint64 `json:"too_large"`
	// Discarded counts the samples that could not be scrubbed so that they still decode.
	Discarded uint64 `json:"discarded"`
	// Samples are in random order, so that the first few are an even sample too.
	Samples []Sample `json:"samples"`
}

// A Sample is one message.
type Sample struct {
	// Decoded is true for a message that the program read, and false for one that it wrote.
	Decoded bool
	Data    []byte
}

// sampleEntry stands for a Sample in the line of JSON.
type sampleEntry struct {
	Decoded bool `json:"decoded"`
	Size    int  `json:"size"`
}

// header and trafficEntry hide the fields that hold the samples' bytes behind fields of the same name.
type header struct {
	File
	Traffic []trafficEntry `json:"traffic"`
}

type trafficEntry struct {
	Traffic
	Samples []sampleEntry `json:"samples"`
}

// Encode returns the bytes of a file.
func Encode(f File) ([]byte, error) {
	h := header{File: f}
	size := 0
	for _, traffic := range f.Traffic {
		entry := trafficEntry{Traffic: traffic}
		for _, sample := range traffic.Samples {
			entry.Samples = append(entry.Samples, sampleEntry{Decoded: sample.Decoded, Size: len(sample.Data)})
			size += len(sample.Data) + 1
		}
		h.Traffic = append(h.Traffic, entry)
	}
	line, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	const framing = 64
	data := fmt.Appendf(make([]byte, 0, len(line)+size+framing), "%s%d\n%s\n", magic, Version, line)
	for _, traffic := range f.Traffic {
		for _, sample := range traffic.Samples {
			data = append(data, sample.Data...)
			data = append(data, '\n')
		}
	}
	return append(data, trailer(data)...), nil
}

func trailer(body []byte) string { return fmt.Sprintf("end %08x\n", crc32.ChecksumIEEE(body)) }

// Decode reads the bytes of a file. The samples share memory with data. An error wraps one of this package's causes.
func Decode(data []byte) (File, error) {
	rest, err := cutVersion(data)
	if err != nil {
		return File{}, err
	}
	line, rest, isWhole := bytes.Cut(rest, []byte("\n"))
	if !isWhole {
		return File{}, truncated(data, "its list of types")
	}
	var h header
	if err := json.Unmarshal(line, &h); err != nil {
		return File{}, fmt.Errorf("%w: its list of types cannot be read: %w", ErrDamaged, err)
	}
	f := h.File
	for _, entry := range h.Traffic {
		traffic := entry.Traffic
		if !traffic.Type.isWhole() {
			return File{}, fmt.Errorf("%w: the description of type %d is incomplete", ErrDamaged, len(f.Traffic)+1)
		}
		for _, sample := range entry.Samples {
			if sample.Size < 0 {
				return File{}, fmt.Errorf("%w: a sample has the size %d", ErrDamaged, sample.Size)
			}
			if sample.Size >= len(rest) {
				return File{}, truncated(data, "its samples")
			}
			traffic.Samples = append(traffic.Samples, Sample{Decoded: sample.Decoded, Data: rest[:sample.Size:sample.Size]})
			rest = rest[sample.Size+1:]
		}
		f.Traffic = append(f.Traffic, traffic)
	}
	want := trailer(data[:len(data)-len(rest)])
	if len(rest) < len(want) {
		return File{}, truncated(data, "its checksum")
	}
	if extra := len(rest) - len(want); extra > 0 && bytes.HasPrefix(rest, []byte(want)) {
		return File{}, fmt.Errorf("%w: more follows its last line, at byte %d; keep each capture unedited, in a file of its own", ErrDamaged, len(data)-extra)
	}
	if string(rest) != want {
		return File{}, fmt.Errorf("%w: its checksum does not match its contents", ErrDamaged)
	}
	return f, nil
}

// cutVersion checks the first line, and returns what follows it.
func cutVersion(data []byte) ([]byte, error) {
	rest, hasMagic := bytes.CutPrefix(data, []byte(magic))
	if !hasMagic && !bytes.HasPrefix([]byte(magic), data) {
		return nil, fmt.Errorf("%w: it does not start with %q", ErrForeign, strings.TrimSpace(magic))
	}
	afterVersion := bytes.TrimLeft(rest, "0123456789")
	if len(afterVersion) < len(rest) && len(afterVersion) > 0 && strings.ContainsRune("\r \t", rune(afterVersion[0])) {
		return nil, fmt.Errorf("%w: its line ends were changed, as if it were text; copy it as binary, and in Git mark it -text", ErrDamaged)
	}
	line, rest, isWhole := bytes.Cut(rest, []byte("\n"))
	if !isWhole {
		return nil, truncated(data, "its first line")
	}
	version, err := strconv.Atoi(string(line))
	if err != nil {
		return nil, fmt.Errorf("%w: its first line has no version", ErrForeign)
	}
	if version != Version {
		return nil, fmt.Errorf("%w: it has version %d, and this yard reads version %d; use the yard that wrote it", ErrVersion, version, Version)
	}
	return rest, nil
}

func truncated(data []byte, part string) error {
	return fmt.Errorf("%w: it ends after %d bytes, in %s; copy it again", ErrTruncated, len(data), part)
}

// Read reads one file. An error names it.
func Read(path string) (File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	f, err := Decode(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// ReadFolder reads each file in a folder whose name has the Extension, in the order of their names. Recorders may still be
// writing there. No two files count the same call. A folder with no such file is an error.
func ReadFolder(folder string) ([]File, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != Extension {
			continue
		}
		f, err := Read(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no %s file: name the folder that was given to capture.New", folder, Extension)
	}
	return files, nil
}

// Write replaces the file at path in one step, so that a reader or a crash never meets half of it. Only the owner can
// read the new file. After an error the old one is as it was.
func Write(path string, data []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	_, err = temporary.Write(data)
	err = errors.Join(err, temporary.Sync(), temporary.Close())
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return nil
}
