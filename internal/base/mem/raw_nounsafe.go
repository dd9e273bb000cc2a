//go:build nounsafe

package mem

// The declarations here are documented in raw_unsafe.go. This build has no raw access, so only the first is ever called.

func HasRawAccess() bool { return false }

func As[T any](Ref) *T             { panic(noOffsets) }
func Array[T any](Ref, int) []T    { panic(noOffsets) }
func RefTo[T any](*T) Ref          { panic(noOffsets) }
func (Ref) Add(uintptr) Ref        { panic(noOffsets) }
func (Ref) Exists() bool           { panic(noOffsets) }
func (Ref) DerefAtomically() Ref   { panic(noOffsets) }
func (Ref) Word(uintptr) uint64    { panic(noOffsets) }
func (Ref) View() Bytes            { panic(noOffsets) }
func (Bytes) Place(int) Ref        { panic(noOffsets) }
func (Ref) SetMethodTable(Ref)     { panic(noOffsets) }
func (Ref) Copy32(Ref)             { panic(noOffsets) }
func (Ref) SetSlice(Ref, int, int) { panic(noOffsets) }
func (Ref) SetLen(int)             { panic(noOffsets) }
func (Ref) SetTextAt(Ref, int)     { panic(noOffsets) }
