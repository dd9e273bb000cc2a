// Package json is encoding/json on yard's engine. Change the import, and nothing else changes but the speed:
//
//	import "github.com/marshalyard/yard/compat/json"
//
// It follows the encoding/json of the Go release that builds the program. It has the same bytes and values, returns
// the same errors bare, and leaves a target in the same state after an error. It ignores yard tags.
// docs/compat.md lists the few differences. Under a release that yard does not know, it calls encoding/json itself.
//
// Prefer codec/json for limits and other options, for yard tags, or for errors that give a line and a remedy.
package json
