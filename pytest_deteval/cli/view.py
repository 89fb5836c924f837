import errno
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

import click

from deteval import InputError, evaluate
from deteval.protocols import find_protocol
from pytest_deteval.cli.html_options import images_option
from pytest_deteval.cli.settings import set_baseline_option, set_option
from pytest_deteval.two_runs import baseline_options


@click.command("view")
@click.argument("protocol")
@click.argument("ground_truth", type=Path)
@click.argument("predictions", type=Path, nargs=-1, required=True)
@set_option
@set_baseline_option
@images_option
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes any free one.")
@click.option("--open/--no-open", "opens", default=True, help="Whether to start a browser.")
def command(
    protocol: str,
    ground_truth: Path,
    predictions: tuple[Path, ...],
    options: dict[str, Any],
    own_options: dict[str, Any],
    images: tuple[Path, ...],
    port: int,
    opens: bool,
) -> None:
    """Browse a whole data set. The last PREDICTIONS are held against the first."""
    from pytest_deteval.report.html.server import serving

    rules = find_protocol(protocol)
    if own_options and len(predictions) != 2:
        raise click.BadParameter("it needs exactly two PREDICTIONS.", param_hint="--set-baseline")
    settings = dict.fromkeys(predictions, options)
    if len(settings) > 1:
        settings[predictions[0]] = baseline_options(rules, options, own_options, "--set-baseline")
    truth = rules.read_ground_truth(ground_truth, rules.parse_options(options))
    results = {str(path): evaluate(protocol, truth, path, **own) for path, own in settings.items()}
    try:
        server = serving(results, images, port)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise InputError(f"The port {port} is in use. Name another with --port.") from None
    with server, suppress(KeyboardInterrupt):
        click.echo(f"Serving at {server.address} (Ctrl+C stops it)", err=True)
        if opens:
            # A browser for the terminal does not return until it has had its answer.
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()
