"""Marks as numbers, for the arrays that learners and the consensus work on."""

import numpy as np
from numpy.typing import NDArray

Votes = NDArray[np.int8]

YES = 1
NO = -1
SEEN = 0  # shown and left alone
UNSURE = 2  # looked at and undecided, which is not a no

OF_MARK = {"yes": YES, "no": NO, "seen": SEEN, "unsure": UNSURE}
