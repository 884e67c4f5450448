"""The HTTP API, and the page that shows the stream and lets people try it."""

from meshstream.gateway.server import serve

__all__ = ["serve"]
