"""The hot loops, in Cython's pure-Python mode. They run only compiled, release the GIL and check no bounds."""

from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec

_probe = find_spec(f"{__name__}.overlap")
if _probe is None or not str(_probe.origin).endswith(tuple(EXTENSION_SUFFIXES)):
    raise ImportError("deteval's kernels are not compiled. Install the package with pip, which builds them.")
