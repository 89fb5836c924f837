"""Fuzzes every reader with atheris. Any outcome but a result or an InputError stops it. It takes libFuzzer's flags.

The first byte of an input chooses one file of a data set, and the rest takes that file's place. Install with
DETEVAL_CHECK_BOUNDS=1, so that a kernel's stray index is found too.
"""

import os
import random
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["deteval"]):
    from support.damage import refusal_allowed, with_damage
    from support.data_sets import FILES, data_set


def main(scratch: Path) -> None:
    targets = [(data_set(name, scratch / str(index)), file) for index, (name, file) in enumerate(FILES)]
    (seeds := scratch / "seeds").mkdir()
    for index, (data, file) in enumerate(targets):
        (seeds / str(index)).write_bytes(bytes([index]) + (data.folder / file).read_bytes())
        # Readers are imported on first use.
        with atheris.instrument_imports(include=["deteval"]):
            data.evaluate()

    def read(given: bytes) -> None:
        data, file = targets[int.from_bytes(given[:1], "big") % len(targets)]
        (data.folder / file).write_bytes(given[1:])
        with refusal_allowed():
            data.evaluate()

    def mutate(given: bytes, most: int, seed: int) -> bytes:
        """Half the time word by word, since most changes of single bytes end at the first check."""
        if seed % 2 and given[1:].isascii() and any(map(str.isalnum, given[1:].decode())):
            return (given[:1] + with_damage(given[1:], random.Random(seed)))[:most]
        return given[:1] + atheris.Mutate(given[1:], most - 1)

    def stop(unraisable: "sys.UnraisableHookArgs") -> None:
        sys.__unraisablehook__(unraisable)
        os.abort()

    sys.unraisablehook = stop
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup([*sys.argv, "-timeout=20", str(seeds)], read, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
