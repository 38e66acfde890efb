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

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" sortal fit "${@:2}" -o "$1" --mpi rows
status=$?
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit $status
