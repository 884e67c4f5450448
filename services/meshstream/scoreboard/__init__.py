"""Live scores: predictions joined with the indexers' answers as either arrives."""

from meshstream_shared.settings import Settings


def serve(settings: Settings) -> None:
    # Imported late, since the gateway keeps a board of its own and has no use for Faust.
    from meshstream.scoreboard import service

    service.serve(settings)
