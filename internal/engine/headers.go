package engine

import "reflect"

// headers hands out the targets of *string, and the strings in interfaces, from shared blocks.
// It knows which ones the present decode has taken. Nobody else has seen those, so a decoder may replace them.
type headers struct {
	free []string // Its last element is the next to be taken.

	inherited []string   // It is what was free when this decode began.
	added     [][]string // These blocks have been made since.
	// addresses has every header of the first blocks in added. It is filled only when it is asked.
	addresses map[uintptr]bool
}

func (h *headers) addBlock() {
	h.free = make([]string, headersInBlock)
	h.added = append(h.added, h.free)
}

func (h *headers) endDecode() {
	if len(h.inherited) == len(h.free) && len(h.added) == 0 {
		return
	}
	const mostKept = 1 << 10
	clear(h.added)
	h.inherited, h.added, h.addresses = h.free, h.added[:0], nil
	if cap(h.added) > mostKept {
		h.added = nil
	}
}

// isFresh reports whether the present decode has taken the header at an address.
func (h *headers) isFresh(address uintptr) bool {
	if len(h.added) > 0 && h.addresses == nil {
		h.addresses = map[uintptr]bool{}
	}
	for _, block := range h.added[len(h.addresses)/headersInBlock:] {
		for i := range block {
			h.addresses[addressOf(&block[i])] = true
		}
	}
	if h.addresses[address] {
		return true
	}
	last := len(h.inherited) - 1
	return last >= 0 && address >= addressOf(&h.inherited[0]) && address <= addressOf(&h.inherited[last])
}

func addressOf(header *string) uintptr { return reflect.ValueOf(header).Pointer() }
