"""Finds the packages in their two roots and compiles the kernels. The metadata is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# A fused multiply-add rounds once where the reference tools round twice, and last bits decide matches.
FLAGS = ["/fp:precise"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
CHECK_BOUNDS = os.environ.get("DETEVAL_CHECK_BOUNDS") == "1"

# Installed inside the package: at the top level, `fixtures` would shadow a user's own.
DATA = {f"pytest_deteval.{folder}": folder for folder in ("fixtures", "reference_results")}

kernels = [
    Extension(f"deteval.kernels.{source.stem}", [source.as_posix()], extra_compile_args=FLAGS)
    for source in sorted(Path("metrics/deteval/kernels").glob("*.py"))
    if "import cython" in source.read_text(encoding="utf-8")
]

setup(
    package_dir={"deteval": "metrics/deteval", "pytest_deteval": "pytest_deteval", **DATA},
    packages=find_packages("metrics") + find_packages(include=["pytest_deteval*"]) + list(DATA),
    package_data={
        "": ["py.typed"],
        "pytest_deteval.cli": ["demo_repo/*.*"],
        "pytest_deteval.report.html": ["assets/*"],
        **{name: ["**/*.*"] for name in DATA},
    },
    include_package_data=False,
    ext_modules=cythonize(
        kernels,
        include_path=["metrics"],
        build_dir="build/checked" if CHECK_BOUNDS else "build/unchecked",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECK_BOUNDS,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
