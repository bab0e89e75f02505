package execution

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/profile"
	"omicos/store"
)

// Profile is one of the places for kernels in the caller's settings.
type Profile struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

// Profiles lists them by name.
func Profiles(settings config.Kernels) (all []Profile) {
	for _, name := range slices.Sorted(maps.Keys(settings.Profiles)) {
		all = append(all, Profile{name, profile.Describe(settings.Profiles[name])})
	}
	return all
}

// ProfileInput names a kernel, and a profile or config.LocalProfile.
type ProfileInput struct {
	Kernel  string `json:"kernel"`
	Profile string `json:"profile"`
}

// The operations on profiles.
var (
	OpProfiles = op.Def[op.None, []Profile]{Name: "kernel.profiles", Class: op.Read}
	// OpUseProfile remembers where a kernel is to start from now on.
	OpUseProfile = op.Def[ProfileInput, op.None]{Name: "kernel.useProfile", Class: op.HumanOnly}
)

// pick is the profile that the owner chose for the kernel with this name.
type pick struct {
	store.Header
	Profile string    `json:"profile"`
	At      time.Time `json:"at"`
}

var picks = store.Table[*pick]{Kind: "kernel profile", Quiet: true}

func (s *Service) loadPicks() error {
	return s.ledger.View(func(tx store.Tx) error {
		page, err := picks.Page(tx, store.Query[*pick]{Limit: -1})
		for _, picked := range page.Items {
			s.picked[picked.ID] = *picked
		}
		return err
	})
}

func (s *Service) useProfile(call op.Call, in ProfileInput) (op.None, error) {
	if _, err := call.Kernels.FindProfile(in.Profile); err != nil {
		return op.None{}, op.Errorf(op.NotFound, "%v", err)
	}
	picked := pick{store.Header{ID: in.Kernel}, in.Profile, time.Now().UTC()}
	err := s.ledger.Update(func(tx store.Tx) error {
		if err := picks.Delete(tx, in.Kernel); err != nil {
			return err
		}
		return picks.Put(tx, new(picked))
	})
	if err == nil {
		s.change(func() { s.picked[in.Kernel] = picked })
	}
	return op.None{}, err
}

// or gives the later of this choice and a caller's --profile. It is empty if there is neither.
func (p pick) or(settings config.Kernels) (profile string, byFlag bool) {
	if settings.Profile != "" && settings.ProfileAt.After(p.At) {
		return settings.Profile, true
	}
	return p.Profile, false
}

// ProfileOf is the profile in which the named kernel would start now, or empty.
func (k Kernels) ProfileOf(name string) string {
	if chosen := cmp.Or(k.Picked[name], k.Profile); chosen != config.LocalProfile {
		return chosen
	}
	return ""
}

// SetPlace says which job the host itself runs in, and so its own kernels too.
func (s *Service) SetPlace(place kernel.Place) { s.change(func() { s.place = place }) }

// placeOf needs mu.
func (s *Service) placeOf(sl *slot) kernel.Place {
	if sl.kernel == nil {
		return sl.coming
	}
	place := sl.kernel.Place()
	// Whatever its own job allows, a kernel ends with the host's.
	if ends := s.place.EndsAt; s.place.Job != "" && (place.Job == "" || !ends.IsZero() && (place.EndsAt.IsZero() || ends.Before(place.EndsAt))) {
		place.Node, place.Job, place.EndsAt, place.WarnAt = cmp.Or(place.Node, s.place.Node), s.place.Job, ends, s.place.WarnAt
	}
	return place
}

// holdUp says why a job is not moving, if that is worth telling.
func (s *Service) holdUp(j *job) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.paused, j.slot.coming.Waiting())
}
