package execution

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/kernel"
)

// slot is a named place for a kernel, with its queue. It outlasts each start of
// the kernel. The Service's mu guards all but its name and language.
type slot struct {
	name     string
	language kernel.Language
	wish     kernel.Wish
	// picked is the Service's, shared by all slots.
	picked map[string]pick
	// notebooks are those that have run here.
	notebooks map[string]bool

	queue   []*job
	running *job
	working bool // a worker is draining the queue

	// abandonStart is set while a kernel is coming up.
	abandonStart context.CancelFunc
	// coming is the place of such a kernel, if it has a profile.
	coming kernel.Place

	kernel     kernel.Kernel
	generation string
	startedAt  time.Time
	count      int
	// restored is the code behind the variables that were loaded into the kernel.
	restored []string
	// written is who last changed each variable.
	written map[string]Write
	tracer  *Tracer
	// chosen is the interpreter as the starter's environment named it, to compare with other callers'.
	chosen string
	// passed is the starter's kernel.Launcher.Passed, or nil for a kernel that was started elsewhere.
	passed map[string]string
	// substitute says that the kernel stands in for a kernelspec that is not installed.
	substitute string
	// lastEnd is why the last kernel ended, unless it was asked to.
	lastEnd string
}

// wishFor takes a notebook's present kernelspec for its own kernel, and keeps that of any other. It needs the Service's mu.
func (sl *slot) wishFor(target Target) kernel.Wish {
	wish := sl.wish
	if target.Dir != "" {
		wish.Dir, wish.Kernelspec = target.Dir, target.Kernelspec
	}
	return wish
}

// slotFor finds or makes the slot that a target names.
func (s *Service) slotFor(caller *op.Caller, target Target) (*slot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := target.Kernel
	if name == "" {
		language := cmp.Or(target.Language, kernel.Python)
		name = s.currentName(language)
		if home := s.homes[[2]string{caller.Session, string(language)}]; home != nil && caller.Role == op.Agent {
			name = home.name
		}
	}
	found := s.slots[name]
	if found == nil || target.Dir != "" && found.language != target.Language && found.kernel == nil && !found.working {
		wish := kernel.Wish{Language: target.Language, Dir: target.Dir, Kernelspec: target.Kernelspec}
		if kernel.Language(name).HasDriver() || name == string(target.Language) {
			wish = kernel.Wish{Language: kernel.Language(name), Dir: s.project.Load().Root}
		} else if target.Dir == "" {
			return nil, op.Errorf(op.NotFound, "there is no kernel called %q; omicos status lists them", name)
		}
		found = &slot{name: name, language: wish.Language, wish: wish, picked: s.picked, notebooks: map[string]bool{}}
		s.slots[name] = found
	}
	if target.Language != "" && found.language != target.Language {
		return nil, op.Errorf(op.Invalid, "the kernel %q runs %s, not %s", name, found.language.Title(), target.Language.Title())
	}
	return found, nil
}

// currentName is the kernel of the notebook that last ran, while it lives, and else the root's. It needs mu.
func (s *Service) currentName(language kernel.Language) string {
	if current := s.current[language]; current != nil && (current.kernel != nil || current.working) {
		return current.name
	}
	return string(language)
}

// mismatch says how the running kernel differs from the one that a launcher
// would start, and whether a flag asked for the other. It needs the Service's mu.
func (sl *slot) mismatch(launcher kernel.Launcher) (difference string, byFlag bool) {
	if sl.kernel == nil {
		return "", false
	}
	running := sl.kernel.Place().Profile
	if wanted, byFlag := sl.picked[sl.name].or(launcher.Settings); wanted != "" && wanted != cmp.Or(running, config.LocalProfile) {
		return "the kernel " + sl.name + " runs in the profile " + cmp.Or(running, config.LocalProfile) + ", not " + wanted + "; restart it to switch", byFlag
	}
	choice, err := launcher.Choose(sl.wish)
	if byFlag = isFlag(choice.Origin); running != "" && !byFlag { // what this node would give says nothing of the far side
		return "", false
	}
	switch {
	case err != nil && byFlag && launcher.Settings.Setup == "" && running == "": // a setup line or a profile may bring the program
		return err.Error(), true
	case err != nil || choice.Command[0] == sl.chosen || choice.Command[0] == sl.kernel.Info().Executable:
		passed := launcher.Passed()
		for _, name := range slices.Sorted(maps.Keys(passed)) {
			if sl.passed != nil && sl.passed[name] != passed[name] {
				return "the kernel " + sl.name + " was started without your value of " + name + "; restart it to pass that on", false
			}
		}
		return "", false
	}
	return "the kernel " + sl.name + " runs " + sl.kernel.Info().Executable + ", but " + choice.Origin + " gives " +
		choice.Command[0] + "; restart it to switch", byFlag
}

// refusal keeps code from a kernel other than the one that its flags name. It needs the Service's mu.
func (sl *slot) refusal(launcher kernel.Launcher) error {
	if settings := launcher.Settings; !settings.Python.ByFlag() && !settings.Rscript.ByFlag() && settings.Profile == "" {
		return nil
	}
	if difference, byFlag := sl.mismatch(launcher); difference != "" && byFlag {
		return op.Errorf(op.Conflict, "%s", difference)
	}
	return nil
}

func isFlag(origin string) bool { return config.Interpreter{Origin: origin}.ByFlag() }

// take removes and returns the queued jobs that match.
func (s *Service) take(sl *slot, matches func(*job) bool) []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	var taken []*job
	sl.queue = slices.DeleteFunc(sl.queue, func(j *job) bool {
		if matches(j) {
			taken = append(taken, j)
			return true
		}
		return false
	})
	// Nobody should wait for an allocation that no code wants.
	if len(sl.queue) == 0 && sl.coming.Profile != "" {
		sl.abandonStart()
	}
	return taken
}

func every(*job) bool { return true }

func (s *Service) sortedSlots() []*slot {
	return slices.SortedFunc(maps.Values(s.slots), func(a, b *slot) int { return strings.Compare(a.name, b.name) })
}
