package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// A Profile is a customer as a service's domain model has one. It holds what libraries
// most often get wrong: offsets in times, pointers to zero, and types with their own marshalers.
type Profile struct {
	ID             string             `json:"id" yard:"1"`
	Handle         string             `json:"handle" yard:"2"`
	Email          string             `json:"email" yard:"3"`
	Bio            string             `json:"bio,omitempty" yard:"4"`
	AvatarURL      *string            `json:"avatar_url" yard:"5"`
	Verified       bool               `json:"verified" yard:"6"`
	Newsletter     *bool              `json:"newsletter,omitempty" yard:"7"`
	Followers      uint32             `json:"followers" yard:"8"`
	Reputation     float64            `json:"reputation" yard:"9"`
	Tier           Tier               `json:"tier" yard:"10"`
	Balance        Money              `json:"balance" yard:"11"`
	CreatedAt      time.Time          `json:"created_at" yard:"12"`
	LastSeenAt     time.Time          `json:"last_seen_at" yard:"13"`
	TrialEndsAt    *time.Time         `json:"trial_ends_at,omitempty" yard:"14"`
	SessionTimeout time.Duration      `json:"session_timeout" yard:"15"`
	Home           Address            `json:"home" yard:"16"`
	Billing        *Address           `json:"billing,omitempty" yard:"17"`
	Interests      []string           `json:"interests" yard:"18"`
	GroupIDs       []int64            `json:"group_ids,omitempty" yard:"19"`
	Devices        []Device           `json:"devices" yard:"20"`
	Settings       map[string]string  `json:"settings" yard:"21"`
	Scores         map[string]float64 `json:"scores" yard:"22"`
	PublicKey      []byte             `json:"public_key" yard:"23"`
}

// A Device is where a Profile has signed in.
type Device struct {
	ID         string    `json:"id" yard:"1"`
	Platform   string    `json:"platform" yard:"2"`
	Trusted    bool      `json:"trusted" yard:"3"`
	SignedInAt time.Time `json:"signed_in_at" yard:"4"`
}

// The zones have no names, since RFC 3339 carries none.
var zones = []*time.Location{time.UTC, time.FixedZone("", 8*3600), time.FixedZone("", -5*3600), time.FixedZone("", 5*3600+1800)}

func newProfile(r *rand.Rand) Profile {
	name, zone := handle(r), pick(r, zones)
	p := Profile{
		ID: uuid(r), Handle: name, Email: name + "@example.com", Bio: strings.Join(several(r, 0, 2, sentence), "\n"),
		AvatarURL: maybe(r, link(r)+".png"), Verified: oneIn(r, 3), Newsletter: maybe(r, oneIn(r, 2)),
		Followers: r.Uint32N(1 << between(r, 3, 20)), Reputation: r.Float64(),
		Tier:      Tier(r.IntN(len(tierNames))),
		Balance:   Money{cents: r.Int64N(500_000), currency: pick(r, []string{"USD", "EUR", "CNY", "BRL"})},
		CreatedAt: moment(r, time.Second).AddDate(-1, 0, 0), LastSeenAt: moment(r, time.Nanosecond).In(zone),
		TrialEndsAt:    maybe(r, moment(r, time.Hour).In(zone)),
		SessionTimeout: time.Duration(between(r, 1, 96)) * 15 * time.Minute,
		Home:           newAddress(r), Billing: maybe(r, newAddress(r)),
		Interests: several(r, 1, 5, topic),
		GroupIDs:  several(r, 0, 8, func(r *rand.Rand) int64 { return 1 + r.Int64N(1_000_000) }),
		Devices:   several(r, 1, 3, newDevice),
		Settings:  map[string]string{"locale": pick(r, locales), "theme": pick(r, []string{"light", "dark", "system"})},
		Scores:    map[string]float64{},
		PublicKey: several(r, 32, 32, func(r *rand.Rand) byte { return byte(r.Uint32()) }),
	}
	for _, interest := range p.Interests {
		p.Scores[interest] = hundredths(r, 0, 10)
		if oneIn(r, 2) {
			p.Settings["notify."+interest] = pick(r, []string{"never", "daily", "at once"})
		}
	}
	return p
}

func newAddress(r *rand.Rand) Address {
	a := pick(r, places)
	a.Street, a.Zipcode = fmt.Sprintf(a.Street, between(r, 1, 400)), fmt.Sprint(between(r, 10_000, 599_999))
	return a
}

func newDevice(r *rand.Rand) Device {
	return Device{
		ID: fmt.Sprintf("dev_%012x", r.Int64N(1<<48)), Platform: pick(r, []string{"web", "ios", "android", "desktop"}),
		Trusted: !oneIn(r, 4), SignedInAt: moment(r, time.Millisecond),
	}
}
