"""`meshstream refresh`"""

from typing import Annotated

import typer

from meshstream.cli.options import Broker

app = typer.Typer()


@app.command(epilog="Example: meshstream refresh --broker localhost:9092 --dry-run")
def refresh(
    broker: Broker = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and send nothing.")
    ] = False,
) -> None:
    """Have the running stages enrich again what citations.enriched holds from another model."""
    import asyncio

    from meshstream.feeder import refresh as refreshing
    from meshstream_shared.runtime.progress import say
    from meshstream_shared.settings import load_settings

    settings = load_settings(broker=broker)
    model = asyncio.run(refreshing.running_model(settings))
    tally = asyncio.run(refreshing.refresh(settings, model, dry_run))
    say(
        f"{'Would send' if dry_run else 'Sent'} {tally.sent:,} records to be enriched by model "
        f"{model}; {tally.current:,} are its work already."
    )
    if passed_over := tally.outdated - tally.sent:
        say(f"{passed_over:,} have a later input, which is in the stages or is a dead letter.")
    if tally.foreign:
        say(f"{tally.foreign:,} were not written by the stages, and are left as they are.")
