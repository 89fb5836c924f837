"""The start of the `deteval` process."""

import gc


def run() -> None:
    # Searching the modules for garbage, as they load and at exit, would take a tenth of a short run.
    gc.disable()
    from pytest_deteval.cli import main

    gc.freeze()
    gc.enable()
    main(prog_name="deteval")


if __name__ == "__main__":
    run()
