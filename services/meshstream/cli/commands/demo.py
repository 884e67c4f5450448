"""`meshstream demo`"""

from typing import Annotated

import typer
from typer import Option

from meshstream.cli.options import Broker

app = typer.Typer()


@app.command(epilog="Example: meshstream demo --watch")
def demo(
    broker: Broker = None,
    watch: Annotated[
        bool, Option("--watch", help="Go slowly, with a page to watch it on and to try.")
    ] = False,
    port: Annotated[int | None, Option(help="That page's port. Default: 8000.")] = None,
    week_seconds: Annotated[
        float, Option(min=0, max=3600, metavar="S", help="A week's length on that page.")
    ] = 15,
) -> None:
    """Stream five weeks of real citations through the six stages, and score them.

    The first run downloads 101 MB from PyPI and trains the starter model, in a few minutes.
    """
    import signal

    from meshstream.onboarding.isolation import own_settings
    from meshstream.onboarding.starter import Starter
    from meshstream.onboarding.tour import tour
    from meshstream.simulation.weeks import WEEKS_IN_A_BATCH, deal, new_run
    from meshstream_shared.settings import load_settings

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run = new_run()
    settings = own_settings(load_settings(broker=broker, port=port), run)
    starter = Starter(settings)
    weeks = deal(starter.held_out(), WEEKS_IN_A_BATCH, run)
    if not watch:
        tour(settings, starter.pipeline(), weeks, starter.held_out_file)
        return

    from meshstream.gateway.server import listening
    from meshstream.onboarding import watching

    with listening(settings) as listener:
        watching.watch(settings, listener, starter.pipeline(), weeks, week_seconds)
