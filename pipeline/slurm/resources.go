package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"omicos/internal/config"
	"omicos/internal/human"
)

// Resources are what one job, or each task of an array, asks for.
type Resources config.Resources

// Or fills what is not set from the defaults.
func (r Resources) Or(defaults config.Resources) Resources {
	return Resources{
		CPUs: cmp.Or(r.CPUs, defaults.CPUs), Memory: cmp.Or(r.Memory, defaults.Memory), Time: cmp.Or(r.Time, defaults.Time),
		Partition: cmp.Or(r.Partition, defaults.Partition), Account: cmp.Or(r.Account, defaults.Account), QOS: cmp.Or(r.QOS, defaults.QOS),
		GPUs: cmp.Or(r.GPUs, defaults.GPUs), GPUType: cmp.Or(r.GPUType, defaults.GPUType),
	}
}

// Check says what is wrong, starting with the name of the field.
func (r Resources) Check() error {
	_, err := r.Flags()
	return err
}

// Flags are the arguments that ask sbatch or srun for the resources.
func (r Resources) Flags() (flags []string, err error) {
	if r.CPUs < 0 || r.GPUs < 0 {
		return nil, errors.New("cpus and gpus cannot be negative")
	}
	if r.CPUs > 0 {
		flags = append(flags, fmt.Sprint("--cpus-per-task=", r.CPUs))
	}
	if r.Memory != "" {
		size, ok := megabytes(r.Memory)
		if !ok {
			return nil, fmt.Errorf("memory needs a size with its unit, such as \"16G\" or \"500M\", not %q", r.Memory)
		}
		flags = append(flags, fmt.Sprintf("--mem=%dM", size))
	}
	if r.Time != "" {
		limit, ok := timeLimit(r.Time)
		if !ok {
			return nil, fmt.Errorf("time needs a span such as \"90m\", \"4h\", \"2d\" or \"04:00:00\", not %q", r.Time)
		}
		flags = append(flags, fmt.Sprint("--time=", int64(math.Ceil(limit.Minutes()))))
	}
	for _, name := range [][2]string{{"partition", r.Partition}, {"account", r.Account}, {"qos", r.QOS}, {"gpu_type", r.GPUType}} {
		if strings.ContainsFunc(name[1], func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
			return nil, fmt.Errorf("%s must be one word, not %q", name[0], name[1])
		}
		if name[1] != "" && name[0] != "gpu_type" {
			flags = append(flags, "--"+name[0]+"="+name[1])
		}
	}
	if r.GPUs > 0 { // --gres works with every kind of node selection, and --gpus does not
		flags = append(flags, fmt.Sprint(strings.TrimSuffix("--gres=gpu:"+r.GPUType, ":"), ":", r.GPUs))
	}
	return flags, nil
}

// String is a summary such as "4 CPUs, 16G, 2h, partition short".
func (r Resources) String() string {
	var parts []string
	add := func(set bool, text string) {
		if set {
			parts = append(parts, text)
		}
	}
	add(r.CPUs > 0, human.Count(r.CPUs, "CPU"))
	add(r.GPUs > 0, human.Count(r.GPUs, strings.TrimSpace(r.GPUType+" GPU")))
	add(r.Memory != "", r.Memory)
	add(r.Time != "", r.Time)
	add(r.Partition != "", "partition "+r.Partition)
	add(r.Account != "", "account "+r.Account)
	add(r.QOS != "", "QOS "+r.QOS)
	return strings.Join(parts, ", ")
}

// megabytes reads "16G", "1.5 gb" or "512MiB". Units are powers of 1024, as in Slurm.
// A bare number is refused: Slurm would take it for megabytes, and people mean gigabytes.
func megabytes(text string) (int64, bool) {
	text = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), "B"), "I")
	if text == "" {
		return 0, false
	}
	power := strings.IndexByte("MGT", text[len(text)-1])
	number, err := strconv.ParseFloat(strings.TrimSpace(text[:len(text)-1]), 64)
	size := math.Ceil(number * math.Pow(1024, float64(power)))
	return int64(size), power >= 0 && err == nil && size > 0 && size < 1<<40
}

// timeLimit reads a span with units, or one of Slurm's forms.
func timeLimit(text string) (time.Duration, bool) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if span, ok := clock(text); ok {
		return span, span > 0
	}
	var days time.Duration
	if count, rest, found := strings.Cut(text, "d"); found {
		hours, err := time.ParseDuration(count + "h")
		if err != nil || strings.Trim(count, "0123456789.") != "" || hours > 10_000*time.Hour {
			return 0, false
		}
		days, text = 24*hours, cmp.Or(rest, "0")
	}
	span, err := time.ParseDuration(strings.Replace(text, "min", "m", 1))
	return days + span, err == nil && span >= 0 && days+span > 0
}

// clock reads Slurm's M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
func clock(text string) (span time.Duration, ok bool) {
	units := []time.Duration{time.Hour, time.Minute, time.Second}
	days, rest, hasDays := strings.Cut(text, "-")
	if hasDays {
		text, units = days+":"+rest, append([]time.Duration{24 * time.Hour}, units...)
	} else if strings.Count(text, ":") < 2 {
		units = units[1:]
	}
	for i, field := range strings.Split(text, ":") {
		number, err := strconv.ParseUint(field, 10, 16)
		if err != nil || i >= len(units) {
			return 0, false
		}
		span += time.Duration(number) * units[i]
	}
	return span, true
}
