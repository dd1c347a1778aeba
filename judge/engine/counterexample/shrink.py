"""Uses Hypothesis to find and shrink a generator's choices, isolated from the rest of the process."""

import os
import random
import threading
from collections.abc import Callable

from hypothesis import Phase, Verbosity, configuration, errors, find, settings, strategies

IntegerChooser = Callable[[int, int], int]
"""Returns an integer between two inclusive bounds. It shrinks towards zero."""

# While it runs, Hypothesis changes state that all threads share: its home directory, and the seed of `random`.
HYPOTHESIS_LOCK = threading.Lock()


class _PredicateError(BaseException):
    """Carries an exception past Hypothesis, which would otherwise treat it as the failure that it searches for."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def shrink_choices(predicate: Callable[[IntegerChooser], bool], max_examples: int) -> bool:
    """Return whether some choices satisfy `predicate`. If so, it has also been called with the simplest found.

    The caller must hold `HYPOTHESIS_LOCK`.
    """

    def evaluate_predicate(data: strategies.DataObject) -> bool:
        try:
            return predicate(lambda low, high: data.draw(strategies.integers(low, high)))
        except Exception as error:
            raise _PredicateError(error) from None

    options = settings(
        max_examples=max_examples,
        phases=(Phase.generate, Phase.shrink),
        database=None,
        deadline=None,
        verbosity=Verbosity.quiet,
        backend="hypothesis",
    )
    configuration.set_hypothesis_home_dir(os.devnull)  # it skips the caches that it cannot write
    try:
        find(strategies.data(), evaluate_predicate, settings=options, random=random.Random(0))
    except errors.NoSuchExample, errors.Unsatisfiable, errors.Flaky:
        return False
    except _PredicateError as wrapper:
        raise wrapper.error from None
    finally:
        configuration.set_hypothesis_home_dir(None)
    return True
