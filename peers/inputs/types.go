package inputs

import (
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// These types are written here, for payloads that no project has a Go type for.

// A Catalog is citm_catalog.json, in structs and typed maps.
type Catalog struct {
	AreaNames                map[int64]string   `json:"areaNames"`
	AudienceSubCategoryNames map[int64]string   `json:"audienceSubCategoryNames"`
	BlockNames               map[string]string  `json:"blockNames"`
	Events                   map[string]Event   `json:"events"`
	Performances             []Performance      `json:"performances"`
	SeatCategoryNames        map[string]string  `json:"seatCategoryNames"`
	SubTopicNames            map[string]string  `json:"subTopicNames"`
	SubjectNames             map[string]string  `json:"subjectNames"`
	TopicNames               map[string]string  `json:"topicNames"`
	TopicSubTopics           map[string][]int64 `json:"topicSubTopics"`
	VenueNames               map[string]string  `json:"venueNames"`
}

// An Event is a show in a Catalog.
type Event struct {
	Description *string `json:"description"`
	ID          int64   `json:"id"`
	Logo        *string `json:"logo"`
	Name        string  `json:"name"`
	SubTopicIDs []int64 `json:"subTopicIds"`
	SubjectCode *string `json:"subjectCode"`
	Subtitle    *string `json:"subtitle"`
	TopicIDs    []int64 `json:"topicIds"`
}

// A Performance is one date of an Event.
type Performance struct {
	EventID int64   `json:"eventId"`
	ID      int64   `json:"id"`
	Logo    *string `json:"logo"`
	Name    *string `json:"name"`
	Prices  []struct {
		Amount                int   `json:"amount"`
		AudienceSubCategoryID int64 `json:"audienceSubCategoryId"`
		SeatCategoryID        int64 `json:"seatCategoryId"`
	} `json:"prices"`
	SeatCategories []struct {
		Areas []struct {
			AreaID   int64   `json:"areaId"`
			BlockIDs []int64 `json:"blockIds"`
		} `json:"areas"`
		SeatCategoryID int64 `json:"seatCategoryId"`
	} `json:"seatCategories"`
	SeatMapImage *string `json:"seatMapImage"`
	Start        int64   `json:"start"`
	VenueCode    string  `json:"venueCode"`
}

// A LogLine is a structured log record with three small maps.
type LogLine struct {
	Time    time.Time          `json:"time"`
	Level   string             `json:"level"`
	Message string             `json:"message"`
	Labels  map[string]string  `json:"labels"`
	Fields  map[string]any     `json:"fields"`
	Timings map[string]float64 `json:"timings"`
}

// TwoFields is all that a router wants of a webhook.
type TwoFields struct {
	Action string `json:"action"`
	Sender struct {
		Login string `json:"login"`
	} `json:"sender"`
}

// A Product is a row of amazon_cellphones.ndjson.
type Product struct {
	ASIN         string  `json:"asin"`
	Brand        string  `json:"brand"`
	Title        string  `json:"title"`
	URL          string  `json:"url"`
	Image        string  `json:"image"`
	Rating       float64 `json:"rating"`
	ReviewURL    string  `json:"reviewUrl"`
	TotalReviews int     `json:"totalReviews"`
	Prices       string  `json:"prices,omitempty"`
}

// A Payment has the field types that most services take from libraries.
type Payment struct {
	ID        uuid.UUID       `json:"id"`
	Account   uuid.UUID       `json:"account"`
	Amount    decimal.Decimal `json:"amount"`
	Currency  string          `json:"currency"`
	Reference string          `json:"reference,omitempty"`
	Attempts  uint8           `json:"attempts"`
	Sequence  int64           `json:"sequence,string"`
	CreatedAt time.Time       `json:"created_at"`
	SettledAt *time.Time      `json:"settled_at,omitempty"`
}

// An Outline is canada.json, which is GeoJSON and nearly all floats.
type Outline struct {
	Type     string `json:"type"`
	Features []struct {
		Type       string            `json:"type"`
		Properties map[string]string `json:"properties"`
		Geometry   struct {
			Type        string         `json:"type"`
			Coordinates [][][2]float64 `json:"coordinates"`
		} `json:"geometry"`
	} `json:"features"`
}
