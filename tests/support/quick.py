"""With QUICK_TESTS set, a test skips when it asks for a server, a browser or a download."""

import os

import pytest

QUICK = bool(os.environ.get("QUICK_TESTS"))


def skip_if_quick(need):
    if QUICK:
        pytest.skip(f"the quick tests run without {need}")
