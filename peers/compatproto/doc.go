// Package compatproto has the tests that hold compat/proto to protobuf-go's bytes, values and errors.
package compatproto
