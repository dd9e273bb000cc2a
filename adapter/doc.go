// Package adapter has, in the packages below it, third-party libraries as a
// codec.Codec. Each is set up to keep as much of a value as the library can, and to
// agree with encoding/json about what a struct means where it has an option for that.
//
//	data, err := fxamacker.Codec().Marshal(&order)
//
// An adapter adds no protection against hostile input; codec.Guard does.
package adapter
