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

// parseAccept returns the ranges of the Accept header that are well formed. If there is none, it returns */*.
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

// parseRange parses one element of the header, and reports whether it is well formed.
func parseRange(element string) (mediaRange, bool) {
	name, parameters, err := mime.ParseMediaType(element)
	if name == "*" { // Java's HttpURLConnection sends this.
		name = "*/*"
	}
	r := mediaRange{name, 1}
	if q, ok := parameters["q"]; ok && err == nil {
		r.quality, err = strconv.ParseFloat(q, 64)
	}
	if !isUTF8(name, parameters) || !isKnownProtobuf(name, parameters) {
		r.name = "" // It is well formed, but names nothing that is written here.
	}
	return r, err == nil && strings.Contains(name, "/") && r.quality >= 0 && r.quality <= 1
}

// isUTF8 reports whether a media type's charset allows UTF-8. On a binary format a charset means nothing, so any will do.
func isUTF8(name string, parameters map[string]string) bool {
	return mediatype.Syntax(name) != mediatype.JSON || slices.Contains([]string{"", "utf-8", "utf8"}, strings.ToLower(parameters["charset"]))
}

// isKnownProtobuf reports whether the parameters of a Protobuf type name the wire format that
// exists today. Protobuf's specification has a parser fail on any other. It is true of any type that is not Protobuf's.
func isKnownProtobuf(name string, parameters map[string]string) bool {
	var encodings []string
	switch mediatype.Format(name) {
	case mediatype.Protobuf:
		encodings = []string{"", "binary", "delimited"}
	case mediatype.ProtoJSON:
		encodings = []string{"", "json"}
	default:
		return true
	}
	// Only the registered names define a version. Beside an older name it may be that of the user's schema.
	isRegistered := name == "application/protobuf" || name == mediatype.ProtoJSON
	version := parameters["version"]
	if isRegistered && version != "" && version != "1" {
		return false
	}
	return slices.Contains(encodings, strings.ToLower(parameters["encoding"]))
}

// isDelimited reports whether a media type is that of Protobuf messages that each follow their length.
// Stream says so with one parameter, and Prometheus with another.
func isDelimited(name string, parameters map[string]string) bool {
	marked := strings.EqualFold(parameters["delimited"], "true") || strings.EqualFold(parameters["encoding"], "delimited")
	return marked && mediatype.Format(name) == mediatype.Protobuf
}

// withBothJSONNames makes a range for JSON or ProtoJSON count for the other too, if ProtoJSON
// is the only JSON that is written and the client has named only one of them.
func withBothJSONNames(ranges []mediaRange, writable []string) []mediaRange {
	if mediatype.Among(writable, mediatype.JSON) != mediatype.ProtoJSON {
		return ranges
	}
	plain := slices.IndexFunc(ranges, func(r mediaRange) bool { return r.name == mediatype.JSON })
	proto := slices.IndexFunc(ranges, func(r mediaRange) bool { return mediatype.Format(r.name) == mediatype.ProtoJSON })
	switch {
	case plain >= 0 && proto < 0:
		return append(slices.Clip(ranges), mediaRange{mediatype.ProtoJSON, ranges[plain].quality})
	case proto >= 0 && plain < 0:
		return append(slices.Clip(ranges), mediaRange{mediatype.JSON, ranges[proto].quality})
	}
	return ranges
}

// How closely a range fits a content type. The closest range decides its quality.
const (
	noFit = iota
	anyType
	anySubtype
	bySuffix     // An example is application/*+json.
	byVendorName // An example is application/vnd.shop+json.
	byName       // This is the type's own name, or another, as application/x-msgpack is for application/msgpack.
)

// fit returns how closely the range fits a content type.
func (r mediaRange) fit(contentType string) int {
	name := mediatype.Bare(contentType)
	kind, _, _ := strings.Cut(name, "/")
	switch {
	case r.name == name:
		return byName
	case r.name == "*/*":
		return anyType
	case r.name == kind+"/*":
		return anySubtype
	case r.name == "application/*+json" && r.quality > 0 && mediatype.Format(name) == mediatype.ProtoJSON:
		return bySuffix
	case mediatype.Format(r.name) != mediatype.Format(name) || !strings.HasPrefix(r.name, kind+"/"):
		return noFit
	case r.quality == 0 && strings.Contains(r.name, "+"):
		return noFit // Refusing application/problem+json is not refusing JSON.
	case strings.Contains(r.name, "*"):
		return bySuffix
	case strings.Contains(r.name, "/problem+"):
		return bySuffix // It asks for errors in the format, which is less than naming the format.
	case strings.Contains(r.name, "+") && mediatype.Format(r.name) != mediatype.ProtoJSON:
		return byVendorName
	}
	return byName
}

// closest returns the range that decides a content type's quality.
func closest(ranges []mediaRange, contentType string) mediaRange {
	return slices.MaxFunc(ranges, func(x, y mediaRange) int {
		return cmp.Or(x.fit(contentType)-y.fit(contentType), cmp.Compare(x.quality, y.quality))
	})
}

// asAsked returns a content type under the name that the client gave its format. A vendor's
// name is not repeated, since it promises more of the body than its format.
func asAsked(ranges []mediaRange, contentType string) string {
	best := closest(ranges, contentType)
	ownNameIsAsGood := slices.Contains(ranges, mediaRange{mediatype.Bare(contentType), best.quality})
	if best.fit(contentType) != byName || ownNameIsAsGood {
		return contentType
	}
	if _, parameters, ok := strings.Cut(contentType, ";"); ok {
		return best.name + ";" + parameters
	}
	return best.name
}

// negotiate returns the acceptable offers in tiers, the best first. Only those that the
// client names, with one quality, share a tier. Those that it takes through a wildcard
// come after them, each alone and in the order of the offers.
func negotiate(ranges []mediaRange, offers []string) [][]string {
	type choice struct {
		offer   string
		quality float64
		// wildcardRank is 0 for an offer that the client names, and otherwise its place among the offers, from 1.
		wildcardRank int
	}
	var choices []choice
	for i, offer := range offers {
		best := closest(ranges, offer)
		switch fit := best.fit(offer); {
		case fit == noFit || best.quality == 0:
			// The client does not accept it.
		case fit >= byVendorName:
			choices = append(choices, choice{offer, best.quality, 0})
		default:
			choices = append(choices, choice{offer, best.quality, 1 + i})
		}
	}
	order := func(x, y choice) int { return cmp.Or(cmp.Compare(y.quality, x.quality), x.wildcardRank-y.wildcardRank) }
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

// varyBy adds a field's name to the Vary header, unless that covers it already.
func varyBy(header http.Header, field string) {
	for _, line := range header.Values("Vary") {
		for name := range strings.SplitSeq(line, ",") {
			name = strings.TrimSpace(name)
			if name == "*" || strings.EqualFold(name, field) {
				return
			}
		}
	}
	header.Add("Vary", field)
}
