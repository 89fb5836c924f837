"""The options `--html` and `--images`."""

from pathlib import Path

import click

html_option = click.option("--html", type=Path, metavar="FILE", help="Write a report with curves and a viewer.")
images_option = click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    metavar="DIR",
    help="A folder of the photographs to draw the boxes on.",
)


def check_html(html: Path | None, images: tuple[Path, ...]) -> None:
    if images and not html:
        raise click.BadParameter("it has no effect without --html.", param_hint="--images")
    # An input may be a folder of files, and an image is an input too.
    if html and html.is_file() and html.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"this would overwrite {html}, which is no HTML file.", param_hint="--html")
