// Package rpc tests the RPC codecs in both versions of connect-go.
package rpc
