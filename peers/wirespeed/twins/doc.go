// Package twins has copies of other people's messages with vtprotobuf's methods, which can only be generated into a
// message's own package. The copies are large, so the command maketwins writes them here, and git ignores them.
//
// Each registers itself with Prefix in front of its original's full name.
package twins

// Prefix starts the full name of each copy.
const Prefix = "twins."
