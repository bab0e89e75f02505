package slurm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// State is where a task stands.
type State string

// The states. All from Completed on are final.
const (
	Pending     State = "pending"
	Running     State = "running"
	Completed   State = "completed"
	Failed      State = "failed"
	Cancelled   State = "cancelled"
	TimedOut    State = "timed out"
	OutOfMemory State = "out of memory"
	Preempted   State = "preempted"
	NodeLost    State = "node lost"
	// Vanished is a task that Slurm has forgotten, and that left no word of how it ended.
	Vanished State = "vanished"
)

// Ended reports whether the state is final.
func (s State) Ended() bool { return s != Pending && s != Running && s != "" }

// Status is what is known of one task.
type Status struct {
	Task int `json:"task"`
	// JobID is such as "4711", or "4711_3" in an array.
	JobID string `json:"jobId,omitempty"`
	State State  `json:"state"`
	// Reason is Slurm's code for why the task waits, or NoAnswer.
	Reason string `json:"reason,omitempty"`
	Node   string `json:"node,omitempty"`
	// ExitCode is the command's, if it got as far as exiting.
	ExitCode int       `json:"exitCode,omitzero"`
	Started  time.Time `json:"started,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`
}

// NoAnswer is the Reason of every unfinished task while the controller is silent.
const NoAnswer = "NoAnswer"

// The Reasons of a running task.
const suspended, completing = "Suspended", "Completing"

// Words says in a plain phrase where the task stands, and what to do if it went wrong.
func (s Status) Words() string {
	switch {
	case s.Reason == NoAnswer && !s.State.Ended():
		return "Slurm is not answering; the job is unaffected, and omicos keeps asking"
	case s.State == Pending:
		return waiting(s.Reason)
	case s.State == Running && s.Reason == suspended:
		return "suspended by Slurm, which will resume it"
	case s.State == Running && s.Node != "":
		return fmt.Sprintf("running on %s", s.Node)
	case s.State == Running:
		return "running"
	case s.State == Completed:
		return "finished"
	case s.State == Failed && s.Started.IsZero():
		return "could not start on its node; check that the nodes can write the project's folder"
	case s.State == Failed && s.ExitCode == 0:
		return "was killed on its node"
	case s.State == Failed:
		return fmt.Sprintf("failed with exit code %d", s.ExitCode)
	case s.State == Cancelled:
		return "was cancelled with scancel"
	case s.State == TimedOut:
		return "ran out of time; ask for more time"
	case s.State == OutOfMemory:
		return "ran out of memory; ask for more memory"
	case s.State == Preempted:
		return "was pre-empted by a job with higher priority; run it again"
	case s.State == NodeLost:
		return "lost its node, through no fault of its own; run it again"
	}
	return "left the queue without a result; it was probably cancelled, or its node was lost"
}

// waiting words the reason codes of squeue(1).
func waiting(reason string) string {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(reason, part) })
	}
	switch {
	case reason == "" || reason == "None":
		return "queued"
	case reason == "Priority":
		return "queued behind jobs with higher priority"
	case reason == "Resources":
		return "queued until enough CPUs, memory or GPUs are free"
	case reason == "JobArrayTaskLimit":
		return "queued until earlier tasks of this array end"
	case has("JobHeldUser"):
		return "held; scontrol release lets it go"
	case has("JobHeldAdmin", "held"):
		return "held by the cluster; ask its administrators"
	case has("PartitionTimeLimit", "MaxWall"):
		return "cannot start: it asks for more time than is allowed; cancel it and ask for less"
	case has("PerJob", "PartitionNodeLimit", "PartitionConfig", "BadConstraints", "MaxMemPerLimit", "QOSMin"):
		return fmt.Sprintf("cannot start: its size is not allowed here (%s); cancel it and change its resources", reason)
	case has("InvalidAccount", "InvalidQOS", "NotAllowed"):
		return fmt.Sprintf("cannot start: this account or QOS may not be used here (%s)", reason)
	case has("Minutes", "GrpWall", "UsageThreshold"):
		return fmt.Sprintf("queued: your share of computing time is used up for now (%s)", reason)
	case has("QOS", "Assoc", "PerAccount"):
		return fmt.Sprintf("queued until other jobs of yours or your group end (%s)", reason)
	case has("PartitionDown", "PartitionInactive"):
		return "queued until its partition opens again"
	case has("ReqNodeNotAvail", "Nodes required", "NodeDown", "Reservation"):
		return "queued: its nodes are down, busy or reserved, perhaps for maintenance"
	case has("BeginTime", "Dependency"):
		return "queued until its start time, or the end of a job that it depends on"
	}
	return fmt.Sprintf("queued (%s)", reason)
}

// stateOf reads one of Slurm's state names. Those that it does not know count as running, so they are waited out.
func stateOf(name string) State {
	switch name, _, _ = strings.Cut(name, " "); name { // sacct says "CANCELLED by 1000"
	case "PENDING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD", "SPECIAL_EXIT":
		return Pending
	case "COMPLETED":
		return Completed
	case "FAILED":
		return Failed
	case "CANCELLED":
		return Cancelled
	case "TIMEOUT", "DEADLINE":
		return TimedOut
	case "OUT_OF_MEMORY":
		return OutOfMemory
	case "PREEMPTED":
		return Preempted
	case "NODE_FAIL", "BOOT_FAIL":
		return NodeLost
	}
	return Running
}

// stateInLog reads what Slurm wrote into a job's own output when it ended it, or returns "".
func stateInLog(log string) State {
	switch log = strings.ToLower(log); {
	case strings.Contains(log, "due to time limit"):
		return TimedOut
	case strings.Contains(log, "oom-kill") || strings.Contains(log, "oom_kill") || strings.Contains(log, "memory limit"):
		return OutOfMemory
	case strings.Contains(log, "due to preemption"):
		return Preempted
	case strings.Contains(log, "due to node failure"):
		return NodeLost
	case strings.Contains(log, "cancelled at"):
		return Cancelled
	}
	return ""
}

// refusal adds the next step to what sbatch said.
func refusal(err error) error {
	if errors.Is(err, ErrMissing) {
		return err
	}
	for _, known := range [][2]string{
		{"account", "set an account that may use this partition"},
		{"partition", "sinfo lists the partitions"},
		{"time limit", "sinfo shows each partition's longest time"},
		{"submit", "wait until some of your jobs have ended, or send fewer samples at once"},
		{"gres", "sinfo -o '%P %G' shows where the GPUs are"},
		{"node configuration", "no node is that large; sinfo -o '%P %c %m %G' shows their CPUs, memory and GPUs"},
	} {
		if strings.Contains(strings.ToLower(err.Error()), known[0]) {
			return fmt.Errorf("the job was refused by Slurm: %w (%s)", err, known[1])
		}
	}
	return fmt.Errorf("the job was refused by Slurm: %w", err)
}

// Summary is the Words of one task, or counts such as "12 completed, 3 running, 985 pending".
func Summary(tasks []Status) string {
	if len(tasks) == 1 {
		return tasks[0].Words()
	}
	counts := map[State]int{}
	for _, task := range tasks {
		counts[task.State]++
	}
	var parts []string
	for _, state := range []State{Completed, Failed, TimedOut, OutOfMemory, Cancelled, Preempted, NodeLost, Vanished, Running, Pending} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	return strings.Join(parts, ", ")
}
