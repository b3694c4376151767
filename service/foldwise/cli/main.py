"""The `foldwise` command. Each command imports what it needs, so that `--help` is instant."""

import sys
from functools import partial
from typing import Annotated

import typer

from foldwise.errors import FoldwiseError, Unavailable

app = typer.Typer(
    help="Cross-validate classifiers on your tables, and serve their predictions. "
    "Settings are FOLDWISE_* environment variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

HOST = "127.0.0.1"
PORT = 8000


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs FOLDWISE_API_KEY.")] = HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = PORT,
    worker: Annotated[bool, typer.Option(help="Also run jobs in this process.")] = True,
) -> None:
    """Migrate the database, then run the API and a worker."""
    from foldwise.cli import serving

    settings = serving.read_settings()
    with serving.listen(settings, host, port) as listener:
        serving.serve(settings, listener, worker)


@app.command()
def worker() -> None:
    """Run one more worker, for PostgreSQL."""
    from foldwise.cli import serving

    serving.work(serving.read_settings())


@app.command()
def demo(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"Default: {PORT}, or else a free one.")
    ] = None,
) -> None:
    """Serve, cross-validate on a bundled data set, print the result, and keep serving."""
    from foldwise.cli import serving
    from foldwise.cli.demo import run_demo

    settings = serving.read_settings()
    try:
        listener = serving.listen(settings, HOST, PORT if port is None else port)
    except Unavailable:
        if port is not None:
            raise
        listener = serving.listen(settings, HOST, 0)
    with listener:
        serving.serve(settings, listener, with_worker=True, beside=partial(run_demo, settings))


@app.command()
def migrate() -> None:
    """Create the database's tables, or bring them up to date."""
    from foldwise.cli.serving import read_settings
    from foldwise.store.opening import open_database

    with open_database(read_settings().database_url) as database:
        print(f"{database} is up to date.")


def main() -> None:
    """A refusal is a sentence and exit code 1, not a traceback."""
    try:
        app()
    except FoldwiseError as error:
        sys.exit(f"foldwise: {error.detail}")
