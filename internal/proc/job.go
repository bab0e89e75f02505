package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// JobVariables describe the batch job that a process is part of.
const JobVariables = "SLURM_JOB_ID SLURM_CLUSTER_NAME SLURMD_NODENAME SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU " + cpuVariables

// cpuVariables are Slurm's, PBS's, LSF's and Grid Engine's.
const cpuVariables = "SLURM_CPUS_PER_TASK SLURM_CPUS_ON_NODE NCPUS PBS_NUM_PPN LSB_DJOB_NUMPROC NSLOTS"

// JobCPUs is how many CPUs this process's job has on this node, or zero outside a job.
func JobCPUs() int {
	if os.Getenv("SLURM_JOB_ID") != "" && os.Getenv("SLURMD_NODENAME") == "" {
		return 0 // salloc's shell, still on the login node
	}
	for name := range strings.FieldsSeq(cpuVariables) {
		if cpus := number(name); cpus > 0 {
			return int(cpus)
		}
	}
	return 0
}

// jobMemory is how many bytes this process's Slurm job has on this node, or zero if that is not known.
func jobMemory() int64 {
	if JobCPUs() == 0 {
		return 0
	}
	return max(number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU")*int64(JobCPUs())) << 20
}

func number(variable string) int64 {
	n, _ := strconv.ParseInt(os.Getenv(variable), 10, 64)
	return n
}

// OnLoginNode reports whether jobs can be submitted from here, by the programs on path, while this process is in none.
func OnLoginNode(path string) bool {
	// An ssh session on a compute node joins the job's control group, without its variables.
	if group, _ := os.ReadFile("/proc/self/cgroup"); JobCPUs() > 0 || strings.Contains(string(group), "/job_") {
		return false
	}
	for _, folder := range filepath.SplitList(path) {
		for _, program := range []string{"sbatch", "qsub", "bsub"} {
			if _, err := os.Stat(filepath.Join(folder, program)); err == nil {
				return true
			}
		}
	}
	return false
}
