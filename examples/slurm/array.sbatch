#!/bin/bash
# Sixteen independent seeds, and then a job that picks the best and says how far they agree.
#     job=$(sbatch --parsable array.sbatch table.csv runs)
#     sbatch --dependency=afterany:"$job" --wrap 'sortal combine runs/seed-* -o runs/best'
#SBATCH --job-name=sortal
#SBATCH --array=1-16
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=00:30:00
#SBATCH --signal=USR1@120

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  sortal fit "$1" -o "$2/seed-$SLURM_ARRAY_TASK_ID" --seed "$SLURM_ARRAY_TASK_ID" --effort thorough
