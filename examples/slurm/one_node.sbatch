#!/bin/bash
# One long search on one node. It is queued again, and resumes, until it is done.
#     sbatch one_node.sbatch table.csv out
#SBATCH --job-name=sortal
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" sortal fit "$1" -o "$2" --effort thorough
status=$?
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit $status
