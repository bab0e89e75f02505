package slurm

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Allocation is one job, known by its ID, that a person works in.
type Allocation struct {
	Status
	// EndsAt is when a running job's time is up. It is zero without a limit.
	EndsAt time.Time
}

// Allocation asks where a job stands. One that Slurm has forgotten is Vanished.
func (c Cluster) Allocation(ctx context.Context, id string) (Allocation, error) {
	text, err := c.ask(ctx, "squeue", "--noheader", "--all", "--states=all", "--jobs="+id, "--format=%i|%T|%N|%r|%L")
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return Allocation{}, err
	}
	for left, rows := range parseListing(text) {
		found := Allocation{Status: rows[0]}
		if span, limited := clock(left); limited && found.State == Running {
			found.EndsAt = time.Now().Add(span).UTC()
		}
		return found, nil
	}
	return Allocation{Status: Status{JobID: id, State: Vanished}}, nil
}

// Release ends a job by its ID.
func (c Cluster) Release(ctx context.Context, id string) error {
	_, err := c.ask(ctx, "scancel", "--", id)
	return err
}

// Srun prepares to run a command once, in a new allocation, with its standard streams passed through.
func (c Cluster) Srun(name string, resources Resources, options []string, command ...string) (*exec.Cmd, error) {
	flags, err := resources.Or(c.Settings.Resources).Flags()
	return c.srun(slices.Concat([]string{"--job-name=" + name}, flags, options, command)), err
}

// Within is Srun in a job that is running, beside whatever uses its resources.
func (c Cluster) Within(id string, command ...string) *exec.Cmd {
	return c.srun(slices.Concat([]string{"--jobid=" + id, "--overlap", "--immediate=20"}, command))
}

func (c Cluster) srun(arguments []string) *exec.Cmd {
	return c.command(context.Background(), "srun", slices.Concat([]string{"--nodes=1", "--ntasks=1", "--export=ALL"}, arguments)...)
}

// QueuedAs finds the job's ID in what srun has said while it waits.
func QueuedAs(said string) string {
	for line := range strings.Lines(said) {
		if words := strings.Fields(line); len(words) > 3 && words[0] == "srun:" && words[1] == "job" && words[3] == "queued" {
			return words[2]
		}
	}
	return ""
}

// EndIn reads from what srun has said how Slurm ended its job, or returns "".
func EndIn(said string) State { return stateInLog(said) }

// Refusal explains what srun said when it got no job.
func Refusal(said string) error {
	return refusal(errors.New(strings.NewReplacer("srun: error: ", "", "Unable to allocate resources: ", "", "\n", "; ").Replace(strings.TrimSpace(said))))
}

// Name is the cluster's name, or empty if the controller does not say.
func (c Cluster) Name(ctx context.Context) string {
	settings, _ := c.ask(ctx, "scontrol", "show", "config")
	words := strings.Fields(settings)
	if at := slices.Index(words, "ClusterName"); at >= 0 && at+2 < len(words) {
		return words[at+2]
	}
	return ""
}
