// Package slurm runs commands as Slurm jobs and job arrays, through sbatch, squeue, scancel and, where it works, sacct.
//
// A job is known by its folder, on a file system that the nodes share. All that is needed to
// follow it is there, so any process can Open it later, and Submit for that folder never submits it again.
package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/config"
	"omicos/internal/human"
)

// Cluster is Slurm as one user reaches it. It is a plain value: all Clusters of a process that reach the same controller share their polls.
type Cluster struct {
	// Env finds Slurm's commands, and is the environment of the jobs. Slurm stores it, so leave secrets out.
	Env      []string
	Settings config.Slurm
}

// ErrMissing means that Slurm's commands are not on PATH.
var ErrMissing = errors.New("sbatch is not on PATH; run this on a login node of a Slurm cluster, after any module load slurm")

// commandTimeout is well above Slurm's own MessageTimeout and retries.
const commandTimeout = 3 * time.Minute

// command prepares one of Slurm's programs. env(1) finds it on the user's PATH, which may not be ours.
func (c Cluster) command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "/usr/bin/env", append([]string{program}, arguments...)...)
	command.Env, command.Dir, command.WaitDelay = slices.DeleteFunc(slices.Clone(c.Env), misleads), "/", time.Second
	return command
}

// misleads is true for variables that would filter or reformat an answer, change what kind of job
// is submitted, or pass the shape of an enclosing job on to the new one.
func misleads(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch family, _, _ := strings.Cut(name, "_"); family {
	case "SQUEUE", "SACCT", "SCANCEL":
		return true
	case "SLURM":
		return !slices.Contains([]string{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"}, name)
	}
	return slices.Contains([]string{"SBATCH_ARRAY_INX", "SBATCH_WAIT", "SBATCH_ERROR", "SBATCH_INPUT"}, name)
}

// ask runs one of Slurm's programs, and returns what it printed.
func (c Cluster) ask(ctx context.Context, program string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stdout strings.Builder
	command := c.command(ctx, program, arguments...)
	command.Stdout = &stdout
	err := finish(command)
	return stdout.String(), err
}

// finish runs a command. Its error is what the command said.
func finish(command *exec.Cmd) error {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	err := command.Run()
	switch program := command.Args[1]; {
	case err == nil:
		return nil
	case command.ProcessState.ExitCode() == 127:
		return ErrMissing
	case command.ProcessState.ExitCode() < 0:
		return fmt.Errorf("%s was not answered: %w", program, err)
	default:
		said := strings.NewReplacer(program+": error: ", "", "Batch job submission failed: ", "", "\n", "; ").Replace(strings.TrimSpace(stderr.String()))
		return errors.New(human.Headline(cmp.Or(said, program+": "+err.Error()), 600))
	}
}

// unanswered reports whether a command failed for want of an answer, so that its request may or may not have been carried out.
func unanswered(err error) bool {
	return err != nil && slices.ContainsFunc([]string{
		"was not answered", "Socket timed out", "Unable to contact slurm controller", "Zero Bytes were transmitted",
		"Connection re", "temporarily un", "in standby mode", "Unexpected message received",
	}, func(sign string) bool { return strings.Contains(err.Error(), sign) })
}

// FileWait is how long a file that a node wrote may stay unseen here. NFS keeps what it knows of a folder for up to a minute.
func (c Cluster) FileWait() time.Duration {
	return time.Duration(cmp.Or(max(c.Settings.FileWaitSeconds, 0), 65) * float64(time.Second))
}

// AwaitFiles waits for files that a job has written to appear on this node, and returns those that did not.
func (c Cluster) AwaitFiles(ctx context.Context, paths ...string) (missing []string) {
	ctx, cancel := context.WithTimeout(ctx, c.FileWait())
	defer cancel()
	missing = slices.Clone(paths)
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		refreshed := map[string]bool{}
		missing = slices.DeleteFunc(missing, func(path string) bool {
			// Opening a folder makes an NFS client ask the server, and forget names that it had found missing.
			for dir := filepath.Dir(path); !refreshed[dir]; dir = filepath.Dir(dir) {
				refreshed[dir] = true
				if folder, err := os.Open(dir); err == nil {
					_ = folder.Close()
					break
				}
			}
			_, err := os.Stat(path)
			return err == nil
		})
		if len(missing) == 0 || sleep(ctx, pause) != nil {
			return missing
		}
	}
}

func sleep(ctx context.Context, span time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(span):
		return nil
	}
}
