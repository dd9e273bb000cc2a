//go:build yardtrustgo || (!go1.28 && (go1.27 || !goexperiment.jsonv2))

package release

// Known is whether yard has been checked against this encoding/json, or the yardtrustgo tag says to assume so.
const Known = true
