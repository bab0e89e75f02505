#!/usr/bin/env bash
# Not sh: dash drops exported functions, and module is one.
#
# The batch script of every job. Its arguments: the job's folder, the folder to work in,
# the number of this array's first task, and the command.
records=$1 work=$2
OMICOS_TASK=$(($3 + ${SLURM_ARRAY_TASK_ID:-0}))
export OMICOS_TASK
shift 3
record=$records/$OMICOS_TASK
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}

# Only one job can create this file, so a task never runs twice, even if Slurm starts it again.
(set -C && echo "$job $(date +%s) $SLURMD_NODENAME" >"$record.started") || exit 1

# Outlive the signal, so that the command has Slurm's grace period to save its work.
stopped=
trap 'stopped=143' TERM
(cd "$work" && exec "$@") >"$record.log" 2>&1
code=$?
[ "$code" -ne 0 ] || code=${stopped:-0}
echo "$code $(date +%s)" >"$record.ended"
exit "$code"
