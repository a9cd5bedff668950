"""`serve` and `workbench`."""

import sys
import threading
import webbrowser
from functools import partial
from typing import Annotated

from typer import Argument, Option

import manyways
from manyways.cli import options


def serve(
    models: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL...]", help="One model for each pair of languages."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 5000,
    api_key: Annotated[
        str | None, Option(envvar="MANYWAYS_API_KEY", help="Translate only for those who send it.")
    ] = None,
    allow_hosts: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME", help="A further name of this server, or its proxy."),
    ] = None,
    allow_origins: Annotated[
        list[str] | None,
        Option("--allow-origin", metavar="URL", help="A site whose pages may use private text."),
    ] = None,
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    glossary: options.Glossary = None,
    memory: options.Memory = None,
    corrections: Annotated[
        str | None, Option(metavar="FILE.jsonl", help="Take corrections, and save them here.")
    ] = None,
    answers: Annotated[
        str | None, Option(metavar="SETS", help="Grade learners' answers to these sets, at /check.")
    ] = None,
    beam: options.Beam = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Serve a web page and LibreTranslate's API. Prints its address, and runs until Ctrl-C."""
    manyways.serve(
        *(models or ()),
        host=host,
        port=port,
        api_key=api_key,
        allow_hosts=allow_hosts or (),
        allow_origins=allow_origins or (),
        source_language=source_language,
        target_language=target_language,
        glossary=glossary,
        memory=memory or (),
        corrections=corrections,
        answers=answers,
        beam=beam,
        threads=threads,
        device=device,
        on_ready=partial(print, flush=True),
    )


def workbench(
    folder: Annotated[
        str | None,
        Argument(metavar="[FOLDER]", help="Holds the projects. By default, ~/manyways-projects."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 5050,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the page's address.")
    ] = False,
    threads: options.Threads = None,
) -> None:
    """Add material, train, review drafts and train again, in a browser. Runs until Ctrl-C."""

    def announce(url: str) -> None:
        print(url, flush=True)
        if sys.stdout.isatty():
            print("Open this address in a browser. Ctrl-C ends the workbench.", file=sys.stderr)
            if not no_browser:  # Some browsers return only when they are closed.
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    manyways.run_workbench(folder, port=port, threads=threads, on_ready=announce)
