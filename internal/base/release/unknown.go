//go:build !yardtrustgo && (go1.28 || (!go1.27 && goexperiment.jsonv2))

package release

// Known is false for a release after Go 1.27, and for Go 1.26's experimental version of json/v2.
const Known = false
