package staging

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/capturefile"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/lab"
)

// readCapture reads a capture's folder, or one file of it.
func readCapture(path string) ([]capturefile.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return capturefile.ReadFolder(path)
	}
	file, err := capturefile.Read(path)
	return []capturefile.File{file}, err
}

// A capturedType is all that the files of a capture say about one Go type.
type capturedType struct {
	// spec is nil if the type cannot be named, and problem then says why.
	spec    *harness.Spec
	problem error
	text    string
	// byFile has the type's traffic in each file that has any.
	byFile [][]capturefile.Traffic
}

// groupByType returns the types that have any calls, in the order of their names.
func groupByType(files []capturefile.File) []*capturedType {
	types := map[string]*capturedType{}
	for _, file := range files {
		inFile := map[*capturedType][]capturefile.Traffic{}
		for _, traffic := range file.Traffic {
			if calls(traffic) == 0 {
				continue
			}
			t := &capturedType{text: traffic.Type.String()}
			if t.spec, t.problem = harness.ParseCaptured(t.text, file.Program); t.problem == nil {
				t.text = t.spec.String()
			} else {
				t.spec = nil
			}
			t = cmp.Or(types[t.text], t)
			types[t.text] = t
			inFile[t] = append(inFile[t], traffic)
		}
		for t, traffic := range inFile {
			t.byFile = append(t.byFile, traffic)
		}
	}
	return slices.SortedFunc(maps.Values(types), func(x, y *capturedType) int { return strings.Compare(x.text, y.text) })
}

func calls(t capturefile.Traffic) float64 { return float64(t.Encodes) + float64(t.Decodes) }

// A capturedCodec is a codec that a service ran.
type capturedCodec struct{ name, format string }

func codecOf(t capturefile.Traffic) capturedCodec {
	return capturedCodec{name: t.Codec, format: mediatype.Format(t.ContentType)}
}

// A tally counts the calls of each codec.
type tally map[capturedCodec]float64

func (t tally) add(traffic []capturefile.Traffic) tally {
	for _, each := range traffic {
		t[codecOf(each)] += calls(each)
	}
	return t
}

// busiest returns the codec with the most calls among those of a format, or among all if format is "".
// A shadow can have as many calls as the codec that it shadows, so a tie goes to one that is not yard's.
func (t tally) busiest(format string) (_ capturedCodec, found bool) {
	codecs := slices.DeleteFunc(slices.Collect(maps.Keys(t)), func(c capturedCodec) bool { return format != "" && c.format != format })
	if len(codecs) == 0 {
		return capturedCodec{}, false
	}
	order := func(c capturedCodec) string {
		return fmt.Sprint(strings.HasPrefix(c.name, "yard/"), c.name != harness.Standard, c.name, c.format)
	}
	return slices.MinFunc(codecs, func(x, y capturedCodec) int {
		return cmp.Or(cmp.Compare(t[y], t[x]), strings.Compare(order(x), order(y)))
	}), true
}

func tallyOf(types ...*capturedType) tally {
	all := tally{}
	for _, t := range types {
		for _, traffic := range t.byFile {
			all.add(traffic)
		}
	}
	return all
}

// A merged is one type's traffic in one format, over all the files.
type merged struct {
	calls lab.Mix
	// all has every sample. even has as many of each file's as that file's share of the calls earns it.
	all, even [][]byte
	// These are as in capturefile.Traffic.
	countsOnly          string
	tooLarge, discarded uint64
}

// merge adds up the type's traffic in a format, or in any if format is "". In each file it takes only
// the codec with the most calls, since another's may be a switch's shadow of the same calls.
func (t *capturedType) merge(format string) merged {
	var (
		m     merged
		taken []capturefile.Traffic
	)
	for _, inFile := range t.byFile {
		codec, found := tally{}.add(inFile).busiest(format)
		for _, traffic := range inFile {
			if found && codecOf(traffic) == codec {
				taken = append(taken, traffic)
			}
		}
	}
	rate := math.Inf(1) // This is the lowest number of samples for a call.
	for _, traffic := range taken {
		m.calls.Encode += float64(traffic.Encodes)
		m.calls.Decode += float64(traffic.Decodes)
		m.countsOnly = cmp.Or(m.countsOnly, traffic.CountsOnly)
		m.tooLarge += traffic.TooLarge
		m.discarded += traffic.Discarded
		if len(traffic.Samples) > 0 {
			rate = min(rate, float64(len(traffic.Samples))/calls(traffic))
		}
	}
	for _, traffic := range taken {
		for i, sample := range traffic.Samples {
			m.all = append(m.all, sample.Data)
			if float64(i) < math.Round(rate*calls(traffic)) {
				m.even = append(m.even, sample.Data)
			}
		}
	}
	return m
}

// whyNoSamples explains traffic that has none.
func (m merged) whyNoSamples() string {
	switch {
	case m.countsOnly != "":
		return "only its calls were counted, since " + m.countsOnly + ": capture's option Raw keeps samples"
	case m.discarded > 0:
		return "no sample is left, since none decoded once it was scrubbed: capture's option Raw keeps them"
	case m.tooLarge > 0:
		return "its messages were too large to be samples: raise capture's MaxMessageSize"
	}
	return "the capture has no sample of it"
}

func totalSize(messages [][]byte) (size int) {
	for _, message := range messages {
		size += len(message)
	}
	return size
}

// thin returns about budget bytes of the messages, and at least one message. It takes them at even
// steps in the order of their sizes, so that few still have about the mean size of all.
func thin(messages [][]byte, budget int) [][]byte {
	size := totalSize(messages)
	if size <= budget {
		return messages
	}
	order := make([]int, len(messages))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(len(messages[x]), len(messages[y])) })
	chosen := make([]int, max(int(float64(len(messages))*float64(budget)/float64(size)), 1))
	for i := range chosen {
		chosen[i] = order[int((float64(i)+0.5)*float64(len(order))/float64(len(chosen)))]
	}
	slices.Sort(chosen)
	kept := make([][]byte, len(chosen))
	for i, index := range chosen {
		kept[i] = messages[index]
	}
	return kept
}
