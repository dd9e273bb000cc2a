package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// A table is figures as text, for the terminal and the web page alike.
type table struct {
	Title, Note string
	Columns     []column
	Rows        [][]string
}

type column struct {
	Name string
	Text bool // Text reports whether the column holds words, which are aligned left.
}

// columns takes names, with < before those that hold words.
func columns(names ...string) []column {
	all := make([]column, len(names))
	for i, name := range names {
		all[i].Name, all[i].Text = strings.CutPrefix(name, "<")
	}
	return all
}

func (t *table) add(cells ...string) {
	t.Rows = append(t.Rows, append(cells, make([]string, len(t.Columns)-len(cells))...))
}

// dropEmptyColumns removes the last columns for as long as no row has anything in them.
func (t *table) dropEmptyColumns() {
	for last := len(t.Columns) - 1; last > 0; last-- {
		if slices.ContainsFunc(t.Rows, func(row []string) bool { return row[last] != "" }) {
			return
		}
		t.Columns = t.Columns[:last]
		for i := range t.Rows {
			t.Rows[i] = t.Rows[i][:last]
		}
	}
}

// overview returns the tables that give every codec a row, if there are such, and any about a migration.
func (r *Report) overview() []table {
	switch {
	case r.Mode == PipelineMode:
		return r.pipelineTables()
	case r.Mode == SoakMode:
		return []table{r.soakTable()}
	case r.Recommendation != nil && r.Typed == nil:
		return r.CPUProfile.tables(fewCallers)
	}
	var tables []table
	for _, race := range r.races() {
		if r.Recommendation == nil {
			tables = append(tables, r.fidelity(race))
		} else {
			tables = append(tables, r.ranking(race))
		}
	}
	return slices.Concat(r.serviceTables(), tables, r.migrationTables(), r.CPUProfile.tables(fewCallers))
}

// title returns a table's title, which for a generated message also names the race.
func (race Race) title(title string) string {
	if race.Name == "" {
		return title
	}
	return raceTitles[race.Name] + ": " + strings.ToLower(title[:1]) + title[1:]
}

func (r *Report) fidelity(race Race) table {
	t := table{Title: race.title("Fidelity"), Columns: columns("<codec", "<fidelity", "<bytes against "+race.Baseline)}
	for _, check := range r.checksOf(race) {
		bytes := string(check.BytesMatch)
		if check.ReadOnly {
			bytes = readOnly
		}
		t.add(check.Codec, grade(check), bytes)
	}
	// A check of a generated message may include document libraries, which are in no race.
	if race.Name != "" && race.Name == r.races()[0].Name {
		for _, check := range r.results(DocumentMode, "") {
			t.add(check.Codec, grade(check))
		}
	}
	t.explainCaveats()
	return t
}

// readOnly stands where a table says how a codec's bytes compare.
const readOnly = "read-only"

func grade(r lab.Result) string {
	if r.Status != lab.OK {
		return string(r.Status)
	}
	if r.Faithful() && len(r.Caveats) > 0 {
		return string(r.Fidelity) + caveatMark
	}
	return string(r.Fidelity)
}

// caveatMark follows the grade of a codec that kept the user's messages, but not every probe.
const caveatMark = "*"

// explainCaveats adds to the table's note if a grade has the mark.
func (t *table) explainCaveats() {
	isMarked := func(cell string) bool {
		return cell == string(lab.Exact)+caveatMark || cell == string(lab.Equivalent)+caveatMark
	}
	if slices.ContainsFunc(slices.Concat(t.Rows...), isMarked) {
		t.Note = strings.TrimSpace(t.Note + " " + caveatMark + " marks a grade that holds for your messages, with caveats for other values: see the findings.")
	}
}

func (r *Report) ranking(race Race) table {
	mix := r.mixOf(race)
	goal := map[bool]string{true: "size", false: "CPU"}[r.Options.Goal == lab.LeastSize]
	t := table{
		Title:   race.title(english.Sprintf("Ranking by %s, at %v encoded to %v decoded", goal, mix.Encode, mix.Decode)),
		Columns: columns("#", "<codec", "speed", "spread", "bytes", "gzip", "zstd", "<fidelity", "<same bytes"),
		Note: "Speed is against " + race.Baseline + ": the median of interleaved rounds, with its 95% interval as the spread. " +
			"= marks a tie with the first of that rank, which is at most 15% faster or within the noise. A lossy codec has no rank. Sizes are means for one message.",
	}
	// The codecs of a generated message share a format, so each direction's speed says more than compressed sizes do.
	figures := func(codec string) []string {
		size := r.typed(codec, lab.Encode).Size
		return []string{figure(float64(size.Wire)), figure(float64(size.Gzip)), figure(float64(size.Zstd))}
	}
	if race.Name != "" {
		t.Columns = columns("#", "<codec", "speed", "spread", "encode", "decode", "bytes", "<fidelity", "<same bytes")
		figures = func(codec string) []string {
			return []string{r.speedAt(codec, lab.Encode), r.speedAt(codec, lab.Decode), figure(float64(r.typed(codec, lab.Decode).Wire))}
		}
	}
	standings, shared := r.standings(race), map[int]int{}
	for _, s := range standings {
		shared[s.Rank]++
	}
	for _, s := range standings {
		rank, result := strconv.Itoa(s.Rank), r.typed(s.Codec, lab.Encode)
		if s.Rank == 0 {
			rank = "-"
		} else if shared[s.Rank] > 1 {
			rank = "=" + rank
		}
		speed, spread := speedup(s.Speedup, s.Codec == race.Baseline)
		match := map[lab.Match]string{lab.SameBytes: "yes", lab.SameMeaning: "in meaning", lab.OtherBytes: "no"}[result.BytesMatch]
		t.add(slices.Concat([]string{rank, s.Codec, speed, spread}, figures(s.Codec), []string{grade(result), match})...)
	}
	for _, check := range r.checksOf(race) {
		if check.Status != lab.OK {
			t.add("-", check.Codec, "", "", "", "", "", grade(check))
		} else if check.ReadOnly {
			t.add(slices.Concat([]string{"-", check.Codec, "", ""}, figures(check.Codec), []string{grade(check), readOnly})...)
			t.Note += " " + check.Codec + " has no rank, since it only decodes. Its time leaves out reading the fields, which goes through reflection."
		}
	}
	t.explainCaveats()
	return t
}

// speedAt returns a codec's speed at a task against its baseline's, or "" if there is none.
func (r *Report) speedAt(codec, task string) string {
	result := r.typed(codec, task)
	if result.Timing == nil {
		return ""
	}
	gain, _ := speedup(result.Speedup, true)
	return gain
}

func speedup(e *lab.Estimate, isBaseline bool) (speed, spread string) {
	switch {
	case e == nil:
		return "", ""
	case isBaseline:
		return ratio(e.Median) + "x", ""
	}
	return ratio(e.Median) + "x", ratio(e.Low) + "-" + ratio(e.High)
}

// details returns the tables that follow the findings.
func (r *Report) details() []table {
	var tables []table
	if r.Typed != nil && r.Typed.Comparison != nil {
		for _, race := range r.races() {
			tables = append(tables, r.encoding(race), r.decoding(race), r.streaming(race), r.keeping(race))
		}
		tables = append(tables, r.writing(), r.loads())
	}
	last := -1
	for _, task := range r.Tasks {
		if task.Mode == DocumentMode {
			last, tables = len(tables), append(tables, r.document(task))
		}
	}
	if last >= 0 {
		tables[last].Note = "Each figure is for one message, and a median over interleaved rounds; the spread is the ratio's 95% interval. " +
			"A note with ! was seen on your data; the others, on probes."
	}
	return slices.DeleteFunc(tables, func(t table) bool { return len(t.Rows) == 0 })
}

// ranked returns a task's results, fastest first.
func (r *Report) ranked(mode Mode, task string) []lab.Result {
	cost := func(result lab.Result) float64 {
		switch {
		case result.Timing == nil:
			return math.Inf(1)
		case result.Speedup != nil:
			return 1 / result.Speedup.Median
		}
		return result.NsPerOp
	}
	return slices.SortedStableFunc(slices.Values(r.results(mode, task)), func(x, y lab.Result) int { return cmp.Compare(cost(x), cost(y)) })
}

func (r *Report) timed(task string) []lab.Result {
	return slices.DeleteFunc(r.ranked(TypedMode, task), func(result lab.Result) bool { return result.Timing == nil })
}

func cost(t *lab.Timing) []string {
	if t == nil {
		return make([]string, 3)
	}
	return []string{duration(t.NsPerOp), short(t.AllocsPerOp), memory(t.BytesPerOp)}
}

// label returns a codec's name for a table or chart that has nowhere else to say that it is read-only.
func label(result lab.Result) string {
	if result.ReadOnly {
		return result.Codec + " (" + readOnly + ")"
	}
	return result.Codec
}

func speed(result lab.Result) []string {
	gain, _ := speedup(result.Speedup, true)
	return []string{label(result), gain, short(result.MBPerSecond)}
}

// against gives another task's time as a multiple of this result's.
func (r *Report) against(result lab.Result, task string) string {
	if other := r.typed(result.Codec, task); other.Timing != nil {
		return ratio(result.SpeedupOver(other.Timing).Median) + "x"
	}
	return ""
}

func (r *Report) encoding(race Race) table {
	return r.costs(race, table{
		Title:   "Encode one message",
		Columns: columns("<codec", "speed", "MB/s", "fresh", "allocs", "memory", "reused", "allocs", "memory", "any"),
		Note:    "Fresh is Marshal into new memory, and reused is Append onto a kept buffer. MB/s counts the codec's own bytes.",
	}, lab.Encode, lab.EncodeReuse, lab.EncodeAny)
}

func (r *Report) decoding(race Race) table {
	t := table{Title: "Decode one message", Columns: columns("<codec", "speed", "MB/s", "struct", "allocs", "memory", "into any", "allocs", "memory", "any")}
	if len(r.timed(lab.DecodeAny)) > 0 && race.Name == "" {
		t.Note = "The last column says how many times as long maps and slices in an any take, beside the Go type."
	}
	return r.costs(race, t, lab.Decode, lab.DecodeAny, lab.DecodeAny)
}

// costs gives each codec a row with the costs of two tasks, and how much longer the first takes untyped.
func (r *Report) costs(race Race, t table, first, second, untyped string) table {
	t.Title = race.title(t.Title)
	for _, result := range r.timed(first) {
		if !race.has(result.Codec) {
			continue
		}
		t.add(slices.Concat(speed(result), cost(result.Timing), cost(r.typed(result.Codec, second).Timing), []string{r.against(result, untyped)})...)
	}
	if race.Name != "" || r.Service != nil {
		t.dropEmptyColumns() // Neither a generated message nor a service has untyped tasks.
	}
	return t
}

func (r *Report) writing() table {
	t := table{Title: "Write one message with encoding/json", Columns: columns("<way", "speed", "spread", "time", "allocs", "memory")}
	for _, task := range r.Tasks {
		for _, result := range r.results(TypedMode, task.Name) {
			if printing := r.typed(result.Codec, lab.WritePrint).Timing; strings.HasPrefix(task.Name, "write-") && result.Timing != nil && printing != nil {
				gain, spread := speedup(new(result.SpeedupOver(printing)), task.Name == lab.WritePrint)
				t.add(append([]string{task.Title, gain, spread}, cost(result.Timing)...)...)
			}
		}
	}
	return t
}

// loadUnit is the number of round trips that collections are counted for, since a faster codec does more of them.
const loadUnit = 100_000

func perUnit(l lab.Load, total float64) float64 { return total * loadUnit / float64(l.Operations) }

func (r *Report) loads() table {
	t := table{
		Title:   english.Sprintf("Round trips on many goroutines, with %s", counted(r.Machine.Cores, "core")),
		Columns: columns("<codec", "n", "a second", "P50", "P95", "P99", "GCs", "paused", "P99 GC", "heap"),
		Note: "* marks the number of goroutines past which throughput stops rising. GCs and their total pause are for " +
			figure(loadUnit) + " round trips, and P99 GC is for the pauses of one.",
	}
	for _, s := range r.Typed.Standings {
		name := s.Codec
		for _, l := range r.Typed.Loads {
			if l.Codec != s.Codec {
				continue
			}
			n := map[bool]string{true: "*"}[l.Saturated] + strconv.Itoa(l.Goroutines)
			if l.Error != "" {
				t.add(name, n, string(lab.Failed))
				t.Note += english.Sprintf(" %s failed on %d: %s.", l.Codec, l.Goroutines, display.Printable(l.Error))
			} else {
				t.add(name, n, short(l.OpsPerSecond), duration(float64(l.Latency.P50)), duration(float64(l.Latency.P95)), duration(float64(l.Latency.P99)),
					short(perUnit(l, float64(l.Collections))), duration(perUnit(l, float64(l.PauseTotal))), duration(float64(l.Pause.P99)),
					english.Sprintf("%.0f MiB", float64(l.HeapInUse)/(1<<20)))
			}
			name = ""
		}
	}
	return t
}

func (r *Report) document(task Task) table {
	t := table{Title: "Documents: " + strings.ToLower(task.Title), Columns: columns("<codec", "MB/s", "ns", "allocs", "ratio", "spread", "<notes")}
	for _, result := range r.ranked(DocumentMode, task.Name) {
		if result.Timing == nil {
			t.add(result.Codec, "", "", "", "", "", string(result.Status)+": "+display.Printable(result.Error))
			continue
		}
		var notes []string
		for _, d := range result.Differences {
			notes = append(notes, "! "+d.What)
		}
		gain, spread := speedup(result.Speedup, result.Codec == "encoding/json")
		t.add(result.Codec, figure(result.MBPerSecond), figure(result.NsPerOp), figure(result.AllocsPerOp), gain, spread,
			strings.Join(append(notes, result.Caveats...), "; "))
	}
	return t
}
