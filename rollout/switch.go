package rollout

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/trust"
)

// Options are a switch's settings that no policy changes.
type Options struct {
	// Logger hears of policies, steps, new mismatches and rollbacks; nil means slog.Default.
	Logger *slog.Logger
	// OnRollback is called once for each rollback, by the call that caused it, which waits.
	// It may use the switch. It is not called on the replicas that learn of the rollback from the store.
	OnRollback func(Rollback)
	// Limits are those of codec.Guard, which is put around each third-party codec. If
	// they are set, it is put around yard's own too.
	Limits codec.Limits
	// Now is the clock; nil means time.Now.
	Now func() time.Time
	// Store shares rollbacks and the policy with other replicas, and keeps them across a restart.
	// If it is nil, they last as long as the switch. If it is set, call Close before the program ends.
	Store Store
}

// A Switch chooses the codec for each message. It is safe for concurrent use.
type Switch struct {
	options Options
	members []*member
	created time.Time
	fleet   *fleet // It is nil without a store.
	// route is all that a call needs. It is replaced, under mu, and never changed.
	route atomic.Pointer[route]

	// mu guards the fields below. Release it with unlock, which runs afterUnlock.
	mu         sync.Mutex
	requested  Policy              // The latest policy, with its defaults filled in.
	policy     Policy              // The one in force. It differs from requested only if that has a rolled-back codec as stable.
	trial      *trial              // It is nil without a candidate, and after a rollback.
	types      *typeTable          // It is the latest trial's, and outlasts a rollback so that Status can explain it.
	rolledBack map[string]Rollback // The rollbacks that are in force, by the codec's name.
	refused    uint64              // The number of policies that were refused.
	// afterUnlock holds the calls to the logger and to OnRollback that wait for mu to be free.
	afterUnlock []func()
}

// A member is one of a switch's codecs, with what has been counted of it.
type member struct {
	codec.Codec
	unguarded         codec.Codec // The codec as it was given to New.
	name, contentType string
	format            string // The usual spelling of the content type.
	meters            [operations]meter
	// referee is yard's own codec for the format, which gives a second opinion on bad input. It may be nil.
	referee *member
	// messageReferee is protobuf-go, which gives that opinion on Protobuf messages. It is nil in other formats than Protobuf's.
	messageReferee *member
	// These say what the codec is known to do with bad input. See package trust.
	isStrict, wrapsNumbers bool

	// The switch's mu guards the fields below.
	record record
	// mayHaveWritten is whether it has been allowed to encode as a candidate, so that its messages may still arrive.
	mayHaveWritten bool
}

// New returns a switch over the codecs, which must have different names. Outside the
// canary, a format other than the stable codec's is served by the first of its codecs.
//
// With a store, New waits up to a second for it. A policy that it finds there replaces the given one.
func New(policy Policy, codecs []codec.Codec, options Options) (*Switch, error) {
	if err := (codec.Options{Limits: options.Limits}).Check(); err != nil {
		return nil, err
	}
	s := &Switch{options: options, created: time.Now(), rolledBack: map[string]Rollback{}}
	if options.Now != nil {
		s.created = options.Now()
	}
	for i, c := range codecs {
		switch {
		case c == nil:
			return nil, fmt.Errorf("rollout: codec %d is nil", i)
		case c.Name() == "" || c.ContentType() == "":
			return nil, fmt.Errorf("rollout: codec %d needs a name and a content type", i)
		case s.member(c.Name()) != nil:
			return nil, fmt.Errorf("rollout: two codecs are named %q", c.Name())
		}
		format := mediatype.Format(c.ContentType())
		s.members = append(s.members, &member{
			Codec:          trust.Guarded(c, options.Limits),
			unguarded:      c,
			name:           c.Name(),
			contentType:    c.ContentType(),
			format:         format,
			referee:        asReferee(trust.Referee(format)),
			messageReferee: asReferee(trust.MessageReferee(format)),
			isStrict:       trust.IsStrict(c),
			wrapsNumbers:   trust.WrapsNumbers(c),
		})
	}
	if err := s.check(policy.withDefaults()); err != nil {
		return nil, fmt.Errorf("rollout: %w", err)
	}
	if options.Store != nil {
		s.fleet = newFleet(options.Store)
	}
	s.install(policy.withDefaults())
	if s.fleet != nil {
		s.startSyncing()
	}
	return s, nil
}

// member returns the codec with a name, or nil.
func (s *Switch) member(name string) *member {
	if i := slices.IndexFunc(s.members, func(m *member) bool { return m.name == name }); i >= 0 {
		return s.members[i]
	}
	return nil
}

// names returns the codecs' names.
func (s *Switch) names() []string {
	names := make([]string, len(s.members))
	for i, m := range s.members {
		names[i] = m.name
	}
	return names
}

// wallTime returns the time of day, for what leaves the package.
func (s *Switch) wallTime() time.Time {
	if s.options.Now != nil {
		return s.options.Now()
	}
	return time.Now()
}

// now returns the switch's age. Every time within the package is such an age.
func (s *Switch) now() time.Duration {
	if s.options.Now != nil {
		return s.options.Now().Sub(s.created)
	}
	return time.Since(s.created) // This reads one clock, where time.Now reads two.
}

// unlock releases mu and then runs afterUnlock. That is the user's code, which may use the switch.
func (s *Switch) unlock() {
	pending := s.afterUnlock
	s.afterUnlock = nil
	s.mu.Unlock()
	for _, announce := range pending {
		announce()
	}
}

// log queues a message until unlock. mu must be held.
func (s *Switch) log(write func(*slog.Logger, string, ...any), message string, attributes ...any) {
	s.afterUnlock = append(s.afterUnlock, func() { write(cmp.Or(s.options.Logger, slog.Default()), "yard: "+message, attributes...) })
}
