package tape

// A Builder is a tape under construction. A scanner can stop between two values
// and go on from it later, perhaps in a larger Tape.
//
// Open containers form a stack inside the tape: until one closes, the size of its
// first entry holds its parent's Open and its second entry holds its parent's Level.
type Builder struct {
	Tape []Entry
	Len  int // Len counts the entries written.
	Pos  int // Pos counts the bytes of input read.

	// Open is the tape index of the innermost open container.
	Open int
	// Level is that container's children so far times Child, plus InArray or InObject. It is 0
	// outside any container.
	Level int
	// Depth counts the open containers.
	Depth int

	Escaped int  // Escaped counts the bytes inside strings that have escapes.
	Spaced  bool // Spaced reports whether there is white space between tokens.
}

// The parts of Builder.Level.
const (
	InArray  = 1
	InObject = 2
	Child    = 4
)

// A Status is a scanner's answer.
type Status int

// A scanner says only whether the input is valid. Finding out why not is slower
// work, done elsewhere.
const (
	Invalid Status = iota
	Done
	Full // Call again with a longer Tape that starts with the same entries.
)
