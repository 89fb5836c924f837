"""Builds the sdist, and a wheel from it. Installs each, and the last commit by its git URL, into a new environment,
and runs `deteval demo` and `deteval verify` there, outside the checkout.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def check(requirement: str, folder: Path) -> None:
    venv.create(folder / "environment", with_pip=True)
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", requirement], cwd=folder, check=True)
    for command in ("demo", "verify"):
        subprocess.run([programs / "deteval", command], cwd=folder, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        subprocess.run([sys.executable, "-m", "build", "--outdir", scratch, CHECKOUT], cwd=scratch, check=True)
        [wheel], [sdist] = scratch.glob("*.whl"), scratch.glob("*.tar.gz")
        for kind, requirement in {"wheel": wheel, "sdist": sdist, "git": f"git+{CHECKOUT.as_uri()}"}.items():
            check(str(requirement), scratch / kind)
            print(f"The {kind} installs and works.", flush=True)


if __name__ == "__main__":
    main()
