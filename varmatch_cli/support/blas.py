"""Keeping BLAS to one thread while varmatch works in a program that has not said so itself.

Our matrices are small, and after each product its idle threads spin on the cores that polars and
onnxruntime need. The limit holds for the whole process, so it ends when the last caller leaves.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_turn = threading.Lock()
_limit = ExitStack()
_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _callers
    with _turn:
        if not _callers and "OPENBLAS_NUM_THREADS" not in os.environ:
            _limit.enter_context(_libraries().limit(limits=1))
        _callers += 1
    try:
        yield
    finally:
        with _turn:
            _callers -= 1
            if not _callers:
                _limit.close()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
