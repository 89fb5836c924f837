"""Holds the manual's lists of names to the code, both ways."""

import configparser
import re
from collections import defaultdict
from importlib import import_module

import click

from deteval import Protocol
from deteval.protocols import BUILT_IN, find_protocol
from pytest_deteval import plugin
from pytest_deteval.cli import main
from pytest_deteval.cli.pedestrian import ratios
from support.manual import ROOT, text_of

MODULES = [
    "deteval.tools",
    "deteval.video",
    "pytest_deteval",
    "pytest_deteval.laws",
    "pytest_deteval.report.html",
    "pytest_deteval.report.plots",
    "pytest_deteval.strategies",
]


def section(heading, page="docs/reference.md"):
    return text_of(page).split(f"# {heading}\n")[1].split("\n## ")[0]


def rows(text):
    """Of its tables: what stands as code in each cell."""
    lines = [line for line in text.splitlines() if line.startswith("| ")]
    return [[re.findall(r"`([^`]+)`", cell) for cell in line.split("|")[1:]] for line in lines]


def listed(text):
    """By each name in a first cell, those in the second."""
    names = defaultdict(set)
    for keys, values, *_ in rows(text):
        for key in keys:
            names[key].update(values)
    return names


def test_names_of_the_core():
    table = section("`deteval`").strip().split("\n\n")[0]
    assert {name.partition("(")[0] for name in listed(table)} == set(import_module("deteval").__all__)


def test_names_of_other_modules():
    assert listed(section("Other modules")) == {name: set(import_module(name).__all__) for name in MODULES}


def test_options_of_protocols():
    options = {name: set(find_protocol(name).options_type.__struct_fields__) for name in BUILT_IN}
    assert {
        name: own | {"class_map"} for name, own in listed(section("Protocols and their options")).items()
    } == options


def test_hooks_of_a_protocol():
    required, optional = section("Adding a protocol", "docs/architecture.md").split("The other hooks")
    hooks = {name for name in [*vars(Protocol), *Protocol.__annotations__] if not name.startswith("_")}
    assert {*listed(required), *(name for row in rows(optional) for name in row[1])} == hooks


def test_names_in_pytest(pytester):
    options = re.findall(r"(?m)^  (--deteval-[\w-]+|deteval_\w+)", pytester.runpytest("--help").stdout.str())
    fixtures = [name for name in vars(plugin) if name.startswith("deteval_")]
    assert set(re.findall(r"`(--deteval-[\w-]+|deteval_\w+)`", section("pytest"))) == {*options, *fixtures}


def flags_by_command(command, name):
    flags = {name: {flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if "--" in flag}}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            flags |= flags_by_command(command.get_command(context, child), f"{name} {child}")
    return flags


def test_commands_and_their_flags():
    flags = flags_by_command(main, "deteval") | flags_by_command(ratios.command, "deteval pedestrian occlusion-ratios")
    assert {re.split(r" [A-Z[]", usage)[0]: own for usage, own in listed(section("Commands")).items()} == flags


def test_environment_variables():
    sources = [
        ROOT / "setup.py",
        *(path for top in ("metrics", "pytest_deteval", "tests") for path in (ROOT / top).rglob("*.py")),
    ]
    read = {name for path in sources for name in re.findall(r'"(DETEVAL_[A-Z_]+)"', path.read_text(encoding="utf-8"))}
    assert {name.partition("=")[0] for name in listed(section("Environment"))} == read


def test_tox_environments():
    tox = configparser.ConfigParser(interpolation=None)
    tox.read(ROOT / "tox.ini")
    own = [name.removeprefix("testenv:") for name in tox if name.startswith("testenv:")]
    assert set(listed(section("tox environments"))) == {"tox -e", *tox["tox"]["env_list"].split(", "), *own}
