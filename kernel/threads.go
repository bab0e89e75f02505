package kernel

import (
	"cmp"
	"runtime"
	"strconv"

	"omicos/internal/proc"
)

var threadPools = []string{
	"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
	"NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
}

// capThreads sizes the pools that the user has not.
func capThreads(env environ) {
	if threads, _ := Threads(env["PATH"]); threads > 0 {
		// The other pools follow OpenMP's setting when the user has made only that one.
		setting := strconv.Itoa(threads)
		if own, err := strconv.Atoi(env["OMP_NUM_THREADS"]); err == nil && own > 0 {
			setting = strconv.Itoa(own)
		}
		for _, pool := range threadPools {
			if env[pool] == "" {
				env[pool] = setting
			}
		}
	}
}

// loginThreads is a fair share of a node that everybody logs in to.
const loginThreads = 4

// Threads is the size of the thread pools of a kernel that starts here with this PATH, and why. Zero leaves them alone.
func Threads(path string) (threads int, why string) {
	cores := runtime.NumCPU()
	if cpus := proc.JobCPUs(); cpus > 0 {
		threads, why = cpus, "the CPUs of this job"
	} else if proc.OnLoginNode(path) {
		threads, why = min(cores, loginThreads), "this is a login node"
	}
	if most := threadCap(proc.TaskLimit(), cmp.Or(threads, cores)); most > 0 {
		return most, "few processes are allowed here"
	}
	return threads, why
}

// threadCap sizes thread pools when the limit on tasks is too low for several
// pools of one thread a core. Zero means that no cap is needed.
func threadCap(taskLimit int64, cores int) int {
	const tasksPerThread = 32
	if taskLimit >= int64(tasksPerThread*cores) {
		return 0
	}
	return max(1, int(taskLimit/tasksPerThread))
}
