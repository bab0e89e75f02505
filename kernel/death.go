package kernel

import (
	"fmt"

	"omicos/internal/human"
	"omicos/kernel/frame"
)

// Death explains why a kernel is gone.
type Death struct {
	Language Language
	Exit     frame.Exit
	// Asked is true when the kernel's owner closed or killed it.
	Asked bool
}

var signalMeanings = map[string]string{
	"SIGSEGV": "compiled code in a library crashed",
	"SIGBUS":  "a mapped file was cut short or lost, or shared memory is full",
	"SIGABRT": "compiled code in a library gave up",
	"SIGILL":  "a library was built for another kind of processor",
	"SIGXCPU": "it used up its processor time; see ulimit -t",
	"SIGXFSZ": "a file grew past the limit; see ulimit -f",
	"SIGTERM": "a person, a scheduler or a watchdog asked it to end",
}

func (d *Death) Error() string {
	subject := "the " + d.Language.Title() + " kernel"
	exit := d.Exit
	switch {
	case d.Asked:
		return subject + " was shut down"
	case exit.Problem != "":
		return subject + " ended: " + exit.Problem
	case exit.OutOfMemory && exit.LimitBytes > 0:
		return fmt.Sprintf("%s ran out of memory and was killed by SIGKILL (it used %s; the limit is %s)",
			subject, human.Bytes(exit.PeakBytes), human.Bytes(exit.LimitBytes))
	case exit.OutOfMemory:
		return fmt.Sprintf("%s ran out of memory and was killed by SIGKILL (it used %s)", subject, human.Bytes(exit.PeakBytes))
	case signalMeanings[exit.Signal] != "":
		return fmt.Sprintf("%s was killed by %s (%s)", subject, exit.Signal, signalMeanings[exit.Signal])
	case exit.Signal != "":
		return fmt.Sprintf("%s was killed by %s (it had used up to %s of memory)", subject, exit.Signal, human.Bytes(exit.PeakBytes))
	}
	return fmt.Sprintf("%s exited by itself with status %d", subject, exit.Code)
}

// Output is the death as a cell's error.
func (d *Death) Output() Output { return ErrorOutput("DeadKernelError", d.Error()) }
