package workload

import (
	"encoding/json"
	"math/rand/v2"
	"time"
)

// A Record is a batch of readings. It comes in several sizes with one shape, to show how cost grows with size.
type Record struct {
	ID       string    `json:"id" yard:"1"`
	Source   string    `json:"source" yard:"2"`
	Version  int       `json:"version" yard:"3"`
	Labels   []string  `json:"labels" yard:"4"`
	Readings []Reading `json:"readings" yard:"5"`
}

// A Reading is one entry of a Record.
type Reading struct {
	Sensor  string  `json:"sensor" yard:"1"`
	TakenAt int64   `json:"taken_at" yard:"2"`
	Value   float64 `json:"value" yard:"3"`
	Valid   bool    `json:"valid" yard:"4"`
	Counts  []int32 `json:"counts" yard:"5"`
	Remark  string  `json:"remark,omitempty" yard:"6"`
}

// recordsOf returns a generator of records that come within 50 bytes of size as JSON.
func recordsOf(size int) func(*rand.Rand) Record {
	const slack = 50
	return func(r *rand.Rand) Record {
		for {
			record := Record{ID: uuid(r), Source: link(r), Version: between(r, 1, 40), Labels: several(r, 1, 4, topic)}
			length := jsonLength(record) - len("null") + len("[")
			for length < size-slack {
				reading := newReading(r)
				record.Readings = append(record.Readings, reading)
				length += jsonLength(reading) + len(",")
			}
			// A long last reading can carry the record too far.
			if length <= size+slack {
				return record
			}
		}
	}
}

func newReading(r *rand.Rand) Reading {
	reading := Reading{
		Sensor: pick(r, nouns) + "-" + pick(r, adjectives), TakenAt: moment(r, time.Millisecond).UnixMilli(),
		Value: hundredths(r, -40, 900), Valid: !oneIn(r, 10),
		Counts: several(r, 1, 8, func(r *rand.Rand) int32 { return r.Int32N(1 << between(r, 2, 18)) }),
	}
	if oneIn(r, 3) {
		reading.Remark = sentence(r)
	}
	return reading
}

// jsonLength returns the size of v as JSON. It is only for this package's values, which always encode.
func jsonLength(v any) int {
	data, _ := json.Marshal(v)
	return len(data)
}
