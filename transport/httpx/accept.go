package httpx

import (
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/mediatype"
)

// A mediaRange is one element of an Accept header (RFC 9110, section 12.5.1).
type mediaRange struct {
	name    string
	quality float64
}

// parseAccept leaves out what is malformed. A header with nothing else counts as */*.
func parseAccept(header http.Header) []mediaRange {
	const mostRanges = 64
	var ranges []mediaRange
	for _, line := range header.Values("Accept") {
		for len(line) > 0 && len(ranges) < mostRanges {
			var element string
			element, line = cutElement(line)
			if r, ok := parseRange(element); ok {
				ranges = append(ranges, r)
			}
		}
	}
	if len(ranges) == 0 {
		return []mediaRange{{"*/*", 1}}
	}
	return ranges
}

// cutElement cuts at the first comma that is not in a quoted string.
func cutElement(list string) (element, rest string) {
	for i, quoted := 0, false; i < len(list); i++ {
		switch c := list[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted:
			i++
		case c == ',' && !quoted:
			return list[:i], list[i+1:]
		}
	}
	return list, ""
}

func parseRange(element string) (mediaRange, bool) {
	name, parameters, err := mime.ParseMediaType(element)
	if name == "*" { // as Java's HttpURLConnection sends
		name = "*/*"
	}
	r := mediaRange{name, 1}
	if q, ok := parameters["q"]; ok && err == nil {
		r.quality, err = strconv.ParseFloat(q, 64)
	}
	if !isUTF8(name, parameters) {
		r.name = "" // it is well formed, but names nothing that is written here
	}
	return r, err == nil && strings.Contains(name, "/") && r.quality >= 0 && r.quality <= 1
}

// isUTF8 passes any charset on a binary format, where it means nothing.
func isUTF8(name string, parameters map[string]string) bool {
	return mediatype.Format(name) != mediatype.JSON || slices.Contains([]string{"", "utf-8", "utf8"}, strings.ToLower(parameters["charset"]))
}

// How closely a range fits a content type. The closest range decides its quality.
const (
	noFit = iota
	anyType
	anySubtype
	bySuffix // application/*+json
	byOtherName
	exactly
)

func (r mediaRange) fit(contentType string) int {
	name := mediatype.Bare(contentType)
	kind, _, _ := strings.Cut(name, "/")
	switch {
	case r.name == name:
		return exactly
	case r.name == "*/*":
		return anyType
	case r.name == kind+"/*":
		return anySubtype
	// Refusing application/problem+json is not refusing JSON.
	case mediatype.Format(r.name) != mediatype.Format(name) || !strings.HasPrefix(r.name, kind+"/") || r.quality == 0 && strings.Contains(r.name, "+"):
		return noFit
	case strings.Contains(r.name, "*") || strings.Contains(r.name, "/problem+"): // which asks for errors in it
		return bySuffix
	}
	return byOtherName
}

// negotiate returns the acceptable offers in tiers, the best first. Only those that the
// client names, with one quality, share a tier. Those that it takes through a wildcard
// come after them, each alone and in the order of the offers.
func negotiate(header http.Header, offers []string) [][]string {
	type choice struct {
		offer   string
		quality float64
		unnamed int
	}
	var choices []choice
	ranges := parseAccept(header)
	for i, offer := range offers {
		best := slices.MaxFunc(ranges, func(x, y mediaRange) int {
			return cmp.Or(x.fit(offer)-y.fit(offer), cmp.Compare(x.quality, y.quality))
		})
		if fit := best.fit(offer); fit >= byOtherName && best.quality > 0 {
			choices = append(choices, choice{offer, best.quality, 0})
		} else if fit != noFit && best.quality > 0 {
			choices = append(choices, choice{offer, best.quality, 1 + i})
		}
	}
	order := func(x, y choice) int { return cmp.Or(cmp.Compare(y.quality, x.quality), x.unnamed-y.unnamed) }
	slices.SortStableFunc(choices, order)
	var tiers [][]string
	for i, c := range choices {
		if i == 0 || order(choices[i-1], c) != 0 {
			tiers = append(tiers, nil)
		}
		tiers[len(tiers)-1] = append(tiers[len(tiers)-1], c.offer)
	}
	return tiers
}

func varyByAccept(header http.Header) {
	for _, line := range header.Values("Vary") {
		for name := range strings.SplitSeq(line, ",") {
			if name = strings.TrimSpace(name); name == "*" || strings.EqualFold(name, "Accept") {
				return
			}
		}
	}
	header.Add("Vary", "Accept")
}
