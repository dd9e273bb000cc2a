package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

var (
	adjectives = strings.Fields("amber brisk calm dusty eager faint grand hazy icy jolly keen lunar misty narrow quiet rapid")
	nouns      = strings.Fields("anchor birch canyon delta ember fjord glacier harbor island lantern meadow orchard pebble ridge summit willow")
	topics     = strings.Fields("billing search storage networking security mobile onboarding reports exports api beta legacy")
	locales    = strings.Fields("en-US en-US en-GB de-DE pt-BR zh-CN ja-JP fr-CA")
	vocabulary = strings.Fields(`the the the a a of of to to and and in is for with on that by each when after before every
		request response service queue message batch retry timeout cache index replica shard region customer invoice
		shipment schedule report threshold capacity latency backup release configuration measurement
		stores sends checks keeps moves rejects accepts updates reaches delays new old slow first last pending daily`)
	// Text in services is mostly plain ASCII, with a little that needs escapes or several bytes.
	awkwardWords = []string{`"ready"`, "café", "Größe", "配置", "データ", "→", "R&D", "<draft>", `C:\data`, "99.9%", "✅", "🚀"}
)

func between(r *rand.Rand, least, most int) int { return least + r.IntN(most-least+1) }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

// several returns between least and most generated values. It returns nil for none, since not every
// format tells nil from empty.
func several[T any](r *rand.Rand, least, most int, generate func(*rand.Rand) T) []T {
	var values []T
	for range between(r, least, most) {
		values = append(values, generate(r))
	}
	return values
}

// maybe returns a pointer to v, or nil one time in three.
func maybe[T any](r *rand.Rand, v T) *T {
	if oneIn(r, 3) {
		return nil
	}
	return &v
}

// hundredths returns a number with at most two decimals, as prices and readings have.
func hundredths(r *rand.Rand, least, most int) float64 {
	return float64(between(r, 100*least, 100*most)) / 100
}

func topic(r *rand.Rand) string { return pick(r, topics) }

func handle(r *rand.Rand) string {
	return fmt.Sprintf("%s_%s%d", pick(r, adjectives), pick(r, nouns), r.IntN(1000))
}

func uuid(r *rand.Rand) string {
	return fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), 0x8000+r.IntN(1<<14), r.Int64N(1<<48))
}

func link(r *rand.Rand) string {
	return fmt.Sprintf("https://example.com/%s/%s-%d", topic(r), pick(r, nouns), r.IntN(10_000))
}

// moment returns a time in 2024, in UTC, that is a whole number of steps.
func moment(r *rand.Rand, step time.Duration) time.Time {
	const year = 365 * 24 * time.Hour
	return time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(r.Int64N(int64(year/step))) * step)
}

func phrase(r *rand.Rand, leastWords, mostWords int) string {
	text := pick(r, vocabulary)
	words := []string{strings.ToUpper(text[:1]) + text[1:]}
	for range between(r, leastWords, mostWords) - 1 {
		from := vocabulary
		if oneIn(r, 60) {
			from = awkwardWords
		}
		words = append(words, pick(r, from))
	}
	return strings.Join(words, " ")
}

func sentence(r *rand.Rand) string { return phrase(r, 5, 16) + "." }
