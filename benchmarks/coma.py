"""The peer: Valentine's COMA with instances, on pairs of files. Runs in the peer's own Python.

Prints the seconds spent after the imports, for the warm comparison.
"""

import sys
import time

import pandas as pd
from valentine import valentine_match
from valentine.algorithms import Coma

start = time.perf_counter()
for left, right in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    valentine_match([pd.read_csv(left), pd.read_csv(right)], Coma(use_instances=True))
print(time.perf_counter() - start)
