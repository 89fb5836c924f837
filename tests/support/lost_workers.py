"""An executor one of whose workers dies in the middle of an evaluation."""

import os
from concurrent.futures import Executor


def _dying_once(marker, function, *arguments):
    done = function(*arguments)
    if not marker.exists():
        marker.write_text(str(os.getpid()))
        os._exit(1)
    return done


class LosingAWorker(Executor):
    """The process that first runs the fourth task ends before handing it in, and leaves its id in `marker`."""

    def __init__(self, executor, marker):
        self._executor, self._marker, self._submitted = executor, marker, 0

    def submit(self, function, /, *arguments):
        self._submitted += 1
        doom = (_dying_once, self._marker) if self._submitted == 4 else ()
        return self._executor.submit(*doom, function, *arguments)
