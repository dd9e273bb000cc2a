// Package shapes has the types that yard and its peers are compared on. msgp's methods
// for them are generated here, and their Protobuf twins in package pb.
package shapes

import "time"

// An Order is a small message. It has the fields of workload.Order.
type Order struct {
	ID         string  `json:"id" yard:"1"`
	UserID     string  `json:"user_id" yard:"2"`
	Items      []Item  `json:"items" yard:"3"`
	TotalPrice float64 `json:"total_price" yard:"4"`
	Status     string  `json:"status" yard:"5"`
	CreatedAt  int64   `json:"created_at" yard:"6"`
	Address    Address `json:"address" yard:"7"`
	Note       string  `json:"note,omitempty" yard:"8"`
}

// An Item is one line of an Order.
type Item struct {
	ProductID string  `json:"product_id" yard:"1"`
	Name      string  `json:"name" yard:"2"`
	Quantity  int     `json:"quantity" yard:"3"`
	Price     float64 `json:"price" yard:"4"`
}

// An Address is where an Order goes.
type Address struct {
	Province string `json:"province" yard:"1"`
	City     string `json:"city" yard:"2"`
	Street   string `json:"street" yard:"3"`
	Zipcode  string `json:"zipcode" yard:"4"`
}

// A Record is heavy in 64-bit integers, slices of numbers, and strings of 30 to 200 bytes.
type Record struct {
	TraceHigh  uint64    `json:"trace_high" yard:"1"`
	TraceLow   uint64    `json:"trace_low" yard:"2"`
	Span       int64     `json:"span" yard:"3"`
	StartNanos int64     `json:"start_nanos" yard:"4"`
	EndNanos   int64     `json:"end_nanos" yard:"5"`
	Resource   string    `json:"resource" yard:"6"`
	Message    string    `json:"message" yard:"7"`
	Frames     []string  `json:"frames" yard:"8"`
	Counters   []int64   `json:"counters" yard:"9"`
	Samples    []float64 `json:"samples" yard:"10"`
	Buckets    []uint32  `json:"buckets" yard:"11"`
}

// A Sink has one field of most kinds, for the tests against other implementations.
type Sink struct {
	Text     string            `json:"text" yard:"1"`
	Small    int32             `json:"small" yard:"2"`
	Signed   int64             `json:"signed" yard:"3"`
	Unsigned uint64            `json:"unsigned" yard:"4"`
	Single   float32           `json:"single" yard:"5"`
	Double   float64           `json:"double" yard:"6"`
	Flag     bool              `json:"flag" yard:"7"`
	Maybe    *bool             `json:"maybe" yard:"8"`
	Blob     []byte            `json:"blob" yard:"9"`
	When     time.Time         `json:"when" yard:"10"`
	Wait     time.Duration     `json:"wait" yard:"11"`
	Numbers  []int64           `json:"numbers" yard:"12"`
	Grid     [][]float64       `json:"grid" yard:"13"`
	Labels   map[string]string `json:"labels" yard:"14"`
	ByName   map[string][]Item `json:"by_name" yard:"15"`
	Items    []Item            `json:"items" yard:"16"`
	Home     *Address          `json:"home" yard:"300"`
}

// All leads to each type, so that one .proto file describes them.
type All struct {
	Order  Order  `json:"order" yard:"1"`
	Repo   Repo   `json:"repo" yard:"2"`
	Record Record `json:"record" yard:"3"`
	Sink   Sink   `json:"sink" yard:"4"`
}
