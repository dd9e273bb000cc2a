package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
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
	// It may use the switch.
	OnRollback func(Rollback)
	// Limits are those of codec.Guard, which is put around each third-party codec. If
	// they are set, it is put around yard's own too.
	Limits codec.Limits
	// Now is the clock; nil means time.Now.
	Now func() time.Time
}

// A Switch chooses the codec for each message. It is safe for concurrent use.
type Switch struct {
	options Options
	members []*member
	created time.Time
	// route is all that a call needs. It is replaced, under mu, and never changed.
	route atomic.Pointer[route]

	// mu guards the fields below. Release it with unlock, which runs afterUnlock.
	mu         sync.Mutex
	policy     Policy              // Its defaults are filled in.
	trial      *trial              // It is nil without a candidate, and after a rollback.
	rolledBack map[string]Rollback // The rollbacks that are in force, by the codec's name.
	refused    uint64              // The number of policies that were refused.
	// afterUnlock holds the calls to the logger and to OnRollback that wait for mu to be free.
	afterUnlock []func()
}

// A member is one of a switch's codecs, with what has been counted of it.
type member struct {
	codec.Codec
	name, contentType string
	format            string // The usual spelling of the content type.
	meters            [operations]meter

	// The switch's mu guards the fields below.
	record record
	// mayHaveWritten is whether it has been allowed to encode as a candidate, so that its messages may still arrive.
	mayHaveWritten bool
}

// New returns a switch over the codecs, which must have different names. Outside the
// canary, a format other than the stable codec's is served by the first of its codecs.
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
		s.members = append(s.members, &member{
			Codec:       trust.Guarded(c, options.Limits),
			name:        c.Name(),
			contentType: c.ContentType(),
			format:      mediatype.Format(c.ContentType()),
		})
	}
	if err := s.check(policy.withDefaults()); err != nil {
		return nil, fmt.Errorf("rollout: %w", err)
	}
	s.install(policy.withDefaults())
	return s, nil
}

// member returns the codec with a name, or nil.
func (s *Switch) member(name string) *member {
	if i := slices.IndexFunc(s.members, func(m *member) bool { return m.name == name }); i >= 0 {
		return s.members[i]
	}
	return nil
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

// Apply replaces the policy. A bad one is refused with its reason, which is also logged,
// and the last good one stays. The same policy again changes nothing.
func (s *Switch) Apply(policy Policy) error { return s.apply(policy, nil) }

// ErrPolicy is the class of Apply's errors.
var ErrPolicy = errors.New("rollout: policy refused")

// apply is Apply for a policy that may have failed to load. If err is not nil, the policy is refused for that reason.
func (s *Switch) apply(policy Policy, err error) error {
	s.mu.Lock()
	defer s.unlock()
	policy = policy.withDefaults()
	if err == nil {
		err = s.check(policy)
	}
	if err != nil {
		s.refused++
		s.log((*slog.Logger).Error, "policy refused; the last good one stays", "reason", err.Error())
		return fmt.Errorf("%w: %w", ErrPolicy, err)
	}
	if !reflect.DeepEqual(policy, s.policy) {
		s.install(policy)
		s.log((*slog.Logger).Info, "policy applied", "stable", policy.Stable, "candidate", policy.Candidate,
			"shadow_percent", policy.ShadowPercent, "canary_percent", policy.CanaryPercent, "state", string(s.state()))
	}
	return nil
}

// check returns the reason to refuse a policy, or nil. The policy must have its defaults.
func (s *Switch) check(p Policy) error {
	names := make([]string, len(s.members))
	for i, m := range s.members {
		names[i] = m.name
	}
	if rollback, ok := s.rolledBack[p.Stable]; ok && p.Attempt <= rollback.Attempt {
		return fmt.Errorf("stable is %q, which was rolled back: raise attempt to %d to use it all the same", p.Stable, rollback.Attempt+1)
	}
	return p.check(names)
}

// install makes a checked policy the current one, and starts, keeps or ends the trial to suit it.
// mu must be held, once the switch is shared.
func (s *Switch) install(p Policy) {
	for _, name := range []string{p.Stable, p.Candidate} {
		if rollback, ok := s.rolledBack[name]; ok && p.Attempt > rollback.Attempt {
			s.clearRollback(name)
		}
	}
	old := s.policy
	s.policy = p
	// What has been seen of a pair of codecs still holds when only the shares or the limits change.
	sameTrial := p.Stable == old.Stable && p.Candidate == old.Candidate && p.AllowOffsets == old.AllowOffsets
	switch {
	case p.Candidate == "" || s.isRolledBack(p.Candidate):
		s.trial = nil
	case s.trial == nil || !sameTrial:
		s.trial = newTrial(s.member(p.Stable), s.member(p.Candidate), s.now())
	case !slices.Equal(p.percents(), old.percents()):
		s.trial.restartSteps(s.now())
	}
	if s.trial != nil {
		s.trial.nextTick.Store(0) // The window may have changed, so the next review ticks.
	}
	s.reroute()
}

func (s *Switch) isRolledBack(name string) bool {
	_, ok := s.rolledBack[name]
	return ok
}

func (s *Switch) clearRollback(name string) {
	delete(s.rolledBack, name)
	s.log((*slog.Logger).Info, "rollback cleared", "candidate", name)
}

// Clear ends every rollback. If the policy's candidate was among them, its rollout starts from the beginning.
func (s *Switch) Clear() {
	s.mu.Lock()
	defer s.unlock()
	for name := range s.rolledBack {
		s.clearRollback(name)
	}
	s.install(s.policy)
}
