package mem

// WordSize is the size of a pointer wherever HasRawAccess is true.
const WordSize = 8
