package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// NoCodec names the row that carries ready-made JSON, and so shows the transport's ceiling.
const NoCodec = "none"

// A Delivery is how one codec's messages fared in a pipeline.
type Delivery struct {
	Sent     int `json:"sent"`
	Received int `json:"received"`
	Lost     int `json:"lost"`
	// Corrupt is how many of those received were changed, repeated or out of order. Fault is about the first.
	Corrupt   int           `json:"corrupt"`
	Fault     string        `json:"fault,omitempty"`
	PerSecond float64       `json:"messages_per_s"`
	CPU       time.Duration `json:"cpu_ns_per_message"` // CPU covers both ends.
	// Latency is from other messages, offered at a fixed rate.
	Latency     lab.Percentiles `json:"latency_ns"`
	OfferedRate float64         `json:"offered_rate"`
	Paced       Counts          `json:"paced"`
}

// Counts are of the messages that latency was taken from.
type Counts struct {
	Sent     int `json:"sent"`
	Received int `json:"received"`
	Corrupt  int `json:"corrupt"`
}

// Unchanged reports whether no message was corrupt.
func (d *Delivery) Unchanged() bool { return d.Corrupt+d.Paced.Corrupt == 0 }

// Whole reports whether every message arrived.
func (d *Delivery) Whole() bool { return d.Lost == 0 && d.Paced.Received >= d.Paced.Sent }

// deliveries returns a task's results, the fastest first.
func (r *Report) deliveries(task Task) []Result {
	results := slices.DeleteFunc(slices.Clone(r.Results), func(result Result) bool { return result.Task != task.Name })
	speed := func(result Result) float64 {
		switch {
		case result.Delivery == nil:
			return 0
		case result.Speedup != nil:
			return result.Speedup.Median
		}
		return result.PerSecond
	}
	slices.SortStableFunc(results, func(x, y Result) int { return cmp.Compare(speed(y), speed(x)) })
	return results
}

func (r *Report) route() string {
	switch o := r.Options; {
	case o.Transport == "zmq":
		return "ZeroMQ " + strings.ToUpper(strings.ReplaceAll(o.Pattern, "-", "/"))
	case o.Transport == "http":
		return "HTTP"
	case len(o.Brokers) > 0 && o.TLS:
		return "Kafka with TLS at " + display.Printable(strings.Join(o.Brokers, ", "))
	case len(o.Brokers) > 0:
		return "Kafka at " + display.Printable(strings.Join(o.Brokers, ", "))
	}
	return "an embedded Kafka"
}

func (r *Report) pipelineAnswers() []answer {
	a := answer{Headline: "Over " + r.route() + ", no codec delivered your data unchanged."}
	var details []string
	for _, task := range r.Tasks {
		results := r.deliveries(task)
		i := slices.IndexFunc(results, func(result Result) bool {
			return result.Delivery != nil && result.Codec != NoCodec && result.Unchanged() && result.Faithful()
		})
		if i < 0 {
			continue
		}
		best := results[i]
		text := fmt.Sprintf("%s was the fastest, at %s messages a second", best.Codec, figure(best.PerSecond))
		if best.Speedup != nil && best.Codec != r.Baseline { // The ratio decides, so another codec's rate may be higher.
			text = fmt.Sprintf("%s was the fastest: %sx %s, at %s messages a second", best.Codec, ratio(best.Speedup.Median), r.Baseline, figure(best.PerSecond))
		}
		if best.Lost > 0 {
			text += fmt.Sprintf(", and lost %s of %s", figure(float64(best.Lost)), figure(float64(best.Sent)))
		}
		if len(r.Tasks) > 1 {
			a.Headline, details = "Over "+r.route()+":", append(details, task.Title+": "+text+".\n")
			continue
		}
		a.Headline = "Over " + r.route() + ", " + text + "."
		var ties []string
		for _, other := range results {
			switch {
			case other.Delivery == nil || other.Codec == best.Codec:
			case other.Codec == NoCodec:
				details = append(details, "With no codec, the transport carries "+figure(other.PerSecond)+" as JSON. ")
			case other.Unchanged() && other.Faithful() && best.SpeedupOver(other.Timing).Tie():
				ties = append(ties, other.Codec)
			}
		}
		if len(ties) > 0 {
			details = append(details, best.Codec+" ties with "+list(ties)+". ")
		}
	}
	if r.Options.Transport == "kafka" && len(r.Options.Brokers) == 0 {
		details = append(details, "That broker is franz-go's kfake, in memory and on the same cores; --brokers uses a real cluster.")
	}
	a.Detail = strings.Join(details, "")
	return []answer{a}
}

func (r *Report) pipelineTables() (tables []table) {
	for _, task := range r.Tasks {
		speed := table{Title: task.Title, Columns: columns("<codec", "a second", "speed", "MB/s", "bytes", "CPU", "P50", "P95", "P99")}
		count := table{Title: "What did not arrive as it was sent", Columns: columns("<codec", "sent", "received", "lost", "corrupt", "<why")}
		whole := ""
		for _, result := range r.deliveries(task) {
			d := result.Delivery
			if d == nil {
				speed.add(result.Codec, string(result.Status))
				count.add(result.Codec, "", "", "", "", display.Printable(result.Error))
				continue
			}
			gain, _ := speedup(result.Speedup, true)
			speed.add(result.Codec, figure(d.PerSecond), gain, short(result.MBPerSecond), figure(float64(result.Wire)), duration(float64(d.CPU)),
				duration(float64(d.Latency.P50)), duration(float64(d.Latency.P95)), duration(float64(d.Latency.P99)))
			speed.Note = fmt.Sprintf("Latency is from %s more, offered at %s a second. ", figure(float64(d.Paced.Sent)), figure(d.OfferedRate))
			if d.Whole() && d.Unchanged() {
				whole = fmt.Sprintf("Each sent %s, with all received and none corrupt.", counted(d.Sent, "message"))
			} else {
				sent, received := float64(d.Sent+d.Paced.Sent), float64(d.Received+d.Paced.Received)
				count.add(result.Codec, figure(sent), figure(received), figure(max(sent-received, 0)), figure(float64(d.Corrupt+d.Paced.Corrupt)),
					cmp.Or(d.Fault, map[bool]string{true: "a publisher drops what is not read in time"}[r.Options.Pattern == "pub-sub"]))
			}
		}
		if len(count.Rows) == 0 {
			speed.Note += whole
			tables = append(tables, speed)
		} else {
			count.Note = "These count the messages for latency too. " + strings.Replace(whole, "Each", "Each of the others", 1)
			tables = append(tables, speed, count)
		}
	}
	if len(tables) > 0 {
		tables[0].Note += " Bytes are on the wire, and CPU is both ends', with the receiver's comparison, for one message."
	}
	return tables
}

func (r *Report) pipelineCharts() (drawings []drawing) {
	for _, task := range r.Tasks {
		speed := scatter{chart: chart{Title: "Speed against size", Caption: task.Title + ". A red cross had corrupt messages."}, x: "bytes on the wire", y: "messages a second", scale: countScale}
		latency := dots{chart: chart{Title: "Latency", Caption: task.Title + ", from each one's scheduled time."}, series: []string{"P50", "P95", "P99"}, scale: durationScale}
		for _, result := range r.deliveries(task) {
			if d := result.Delivery; d != nil {
				speed.points = append(speed.points, point{result.Codec, float64(result.Wire), *exactly(d.PerSecond), !d.Unchanged()})
				latency.add(plainRow(result.Codec, float64(d.Latency.P50), float64(d.Latency.P95), float64(d.Latency.P99)))
			}
		}
		if len(speed.points) > 0 {
			drawings = append(drawings, speed, latency)
		}
	}
	return drawings
}
