//go:build !go1.27 || (!goexperiment.jsonv2 && !go1.28)

package json_test

import "reflect"

var v2Leaves []reflect.Type
