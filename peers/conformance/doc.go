// Package conformance runs Protobuf's conformance suite on compat/proto and compat/protojson.
// The tests are skipped unless YARD_CONFORMANCE names the folder that tools/conformance.sh fills.
package conformance
