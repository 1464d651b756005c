"""The command line's entry. The commands themselves are in ``commands/``."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Any

import typer

from melanalysis.commands import data, models, papers, teaching
from melanalysis.commands.options import with_shared_options
from melanalysis.commands.terminal import say
from melanalysis.errors import MelanalysisError

_COMMANDS: dict[str, list[Any]] = {
    "Data": [
        data.import_,
        data.download,
        data.check,
        data.columns,
        data.segment,
        data.datasets,
        data.combine,
        data.export,
        data.rename,
        data.undo,
        data.redo,
        data.remove,
        data.delete,
        data.clear_previews,
    ],
    "The papers": [papers.trials, papers.features, papers.select, papers.report],
    "Models": [models.evaluate, models.train, models.predict, models.runs],
    "Teaching": [teaching.colours, teaching.lesson],
}

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for _panel, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command(_command.__name__.rstrip("_").replace("_", "-"), rich_help_panel=_panel)(
            with_shared_options(_command)
        )


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default, the first free from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in the web browser.")] = True,
) -> None:
    """Learn which colours, relative to the surrounding skin, mark melanoma. For research and teaching, not diagnosis.

    With no command, this opens the dashboard.
    """
    if context.invoked_subcommand is None:
        from melanalysis.dashboard.server import serve

        serve(port, browser)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name may lie outside the console's code page
    # Imports make many objects and no garbage. Searching them for it, now and again on exit, takes a third of a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Idle BLAS threads spin for 2 to this power of cycles. The usual 28 keeps a core from the workers.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    try:
        app()
    except MelanalysisError as error:
        say(f"Error: {error}", "red", error=True)
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}", "red", error=True)
        sys.exit(1)
