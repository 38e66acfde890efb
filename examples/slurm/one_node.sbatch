#!/bin/bash
# One long search on one node. It is queued again, and resumes, until it is done or has had its attempts.
#     sbatch one_node.sbatch table.csv out
#SBATCH --job-name=sortal
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

most_attempts=10

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" sortal fit "$1" -o "$2" --effort thorough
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
