#!/bin/bash
# A table that is too large for one node, in one file or many. For a hard search, use --mpi restarts.
#     sbatch several_nodes.sbatch out parts/*.csv
#SBATCH --job-name=sortal
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=32
#SBATCH --mem=0
#SBATCH --time=02:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

most_attempts=10

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" sortal fit "${@:2}" -o "$1" --mpi rows
status=$?
if ((status == 75)); then
  # A job whose time ends before its first checkpoint would come back for ever.
  if ((${SLURM_RESTART_COUNT:-0} + 1 < most_attempts)); then
    scontrol requeue "$SLURM_JOB_ID"
  else
    echo "Not finished in $most_attempts attempts. Submit the job again to resume, with a longer --time." >&2
  fi
fi
exit $status
