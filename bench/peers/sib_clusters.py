"""sib_clusters.py MATRIX K LABELS: sequential information bottleneck, told the number of classes."""

import sys

import numpy as np
import scipy.io
from sib import SIB

if __name__ == "__main__":
    matrix, classes, labels = sys.argv[1:]
    found = SIB(n_clusters=int(classes), n_init=1, n_jobs=1, random_state=1).fit(scipy.io.mmread(matrix).tocsr())
    np.savetxt(labels, found.labels_, fmt="%d")
