package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// An Event is one line of an analytics stream or a structured log.
type Event struct {
	ID         string            `json:"id" yard:"1"`
	Name       string            `json:"name" yard:"2"`
	Time       time.Time         `json:"time" yard:"3"`
	UserID     int64             `json:"user_id,omitempty" yard:"4"`
	Session    string            `json:"session" yard:"5"`
	URL        string            `json:"url" yard:"6"`
	Status     int               `json:"status" yard:"7"`
	LatencyMS  float64           `json:"latency_ms" yard:"8"`
	Properties map[string]string `json:"properties" yard:"9"`
	Error      string            `json:"error,omitempty" yard:"10"`
}

var (
	eventNames      = strings.Fields("page_view page_view page_view click click search add_to_cart checkout sign_in")
	eventProperties = []struct {
		key    string
		values []string
	}{
		{"platform", []string{"web", "ios", "android"}},
		{"locale", locales},
		{"region", []string{"us-east", "us-west", "eu-central", "ap-southeast"}},
		{"app_version", []string{"4.11.2", "4.12.0", "5.0.0-rc.1"}},
		{"referrer", []string{"direct", "newsletter", "https://search.example/?q=desk+lamp&page=2"}},
		{"experiment", []string{"control", "short-form", "new-pricing"}},
		{"section", topics},
	}
)

func newEvent(r *rand.Rand) Event {
	e := Event{
		ID: uuid(r), Name: pick(r, eventNames), Time: moment(r, time.Millisecond), Session: fmt.Sprintf("%016x", r.Uint64()),
		URL: link(r), Status: 200, LatencyMS: hundredths(r, 1, 400), Properties: map[string]string{},
	}
	if !oneIn(r, 4) {
		e.UserID = 1 + r.Int64N(50_000_000)
	}
	for i, property := range eventProperties {
		if i == 0 || !oneIn(r, 3) {
			e.Properties[property.key] = pick(r, property.values)
		}
	}
	if oneIn(r, 12) {
		e.Status, e.Error = pick(r, []int{400, 404, 429, 500, 503}), sentence(r)
	}
	return e
}
