package slurm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestResourcesAsPeopleWriteThem(t *testing.T) {
	for resources, want := range map[Resources]string{
		{Memory: "16G"}: "--mem=16384M", {Memory: "1.5 gb"}: "--mem=1536M", {Memory: "512MiB"}: "--mem=512M", {Memory: "1T"}: "--mem=1048576M",
		{Time: "90"}: "--time=90", {Time: "90 min"}: "--time=90", {Time: "1h30m"}: "--time=90", {Time: "30s"}: "--time=1", {Time: "1.5d"}: "--time=2160",
		{Time: "2d12h"}: "--time=3600", {Time: "04:00:00"}: "--time=240", {Time: "10:30"}: "--time=11", {Time: "1-12"}: "--time=2160", {Time: "1-00:30"}: "--time=1470",
		{GPUs: 2}: "--gres=gpu:2", {GPUs: 1, GPUType: "a100"}: "--gres=gpu:a100:1", {Partition: "a,b", Account: "lab"}: "--partition=a,b --account=lab",
	} {
		if flags, err := resources.Flags(); strings.Join(flags, " ") != want {
			t.Errorf("%+v gives %v, %v; want %s", resources, flags, err, want)
		}
	}
	for _, bad := range []Resources{
		{Memory: "16"}, {Memory: "G"}, {Memory: "-1G"}, {Memory: "NaNG"}, {Time: "0"}, {Time: "-1h"}, {Time: "soon"}, {Time: "1:2:3:4"}, {Time: "1hd"},
		{CPUs: -1}, {Partition: "a b"}, {Account: "x\n--wrap"},
	} {
		if bad.Check() == nil {
			t.Errorf("%+v passes", bad)
		}
	}
}

func TestListingsExpandToEveryTask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var spans []string
		var want []int
		next := 0
		for _, length := range rapid.SliceOfN(rapid.IntRange(1, 9), 1, 9).Draw(t, "lengths") {
			spans = append(spans, strings.TrimSuffix(fmt.Sprint(next, "-", next+length-1), fmt.Sprint("-", next)))
			for range length {
				want, next = append(want, next), next+1
			}
			next++
		}
		noise := rapid.StringMatching(`[^\n]*`).Draw(t, "noise")
		rows := parseListing(noise + "x\n7_[" + strings.Join(spans, ",") + "%3]|PENDING||Priority|name\n")["name"]
		if !slices.EqualFunc(rows, want, func(row Status, task int) bool {
			return row == Status{Task: task, JobID: fmt.Sprint("7_", task), State: Pending, Reason: "Priority"}
		}) {
			t.Fatalf("%v gives %+v", spans, rows)
		}
	})
}

func TestOutOfMemoryInTheWordsOfSeveralReleases(t *testing.T) {
	for _, line := range []string{
		"slurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.batch.", "error: Detected 2 oom_kill events in StepId=7.batch.",
		"slurmstepd: error: Exceeded job memory limit\nslurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2027-01-02T15:00:00 ***",
	} {
		if stateInLog(line) != OutOfMemory {
			t.Errorf("%q reads as %q", line, stateInLog(line))
		}
	}
}

func FuzzResources(f *testing.F) {
	f.Add("1.5 GiB", "2d12h")
	f.Add("500M", "1-12:30")
	f.Fuzz(func(t *testing.T, memory, time string) {
		flags, _ := Resources{Memory: memory, Time: time}.Flags()
		for _, flag := range flags {
			// Slurm would take zero for no limit.
			if _, value, _ := strings.Cut(strings.TrimSuffix(flag, "M"), "="); value == "" || value[0] == '0' || strings.Trim(value, "0123456789") != "" {
				t.Fatalf("it asks for %s", flag)
			}
		}
	})
}

func FuzzListing(f *testing.F) {
	f.Add("7_[0-3,9%2]|PENDING||Priority|name\n8|CANCELLED by 0|n1|None|name.1\nsrun: job 9 queued and waiting")
	f.Fuzz(func(t *testing.T, said string) {
		QueuedAs(said)
		rows := parseListing(said)
		job := &Job{manifest: manifest{Name: "name", Tasks: 8, PartSize: 4}}
		for task := range job.Tasks {
			if row := job.lookIn(rows)(Status{Task: task}); row.Words() == "" || row.Task < 0 {
				t.Fatalf("it gave %+v", row)
			}
		}
	})
}
