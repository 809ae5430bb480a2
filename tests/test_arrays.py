"""The array helpers that stand in for slower ones of numpy's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from varmatch_cli.support.arrays import order_within

KEYS = st.sampled_from([-np.inf, -0.0, 0.0, 1.5, np.inf]) | st.floats(allow_nan=False)


@given(st.lists(st.tuples(st.integers(0, 4), KEYS), max_size=60))
def test_ordering_within_groups_is_lexsort(pairs):
    groups = np.array([group for group, _ in pairs], np.int64)
    keys = np.array([key for _, key in pairs])
    assert order_within(groups, keys).tolist() == np.lexsort((keys, groups)).tolist()
