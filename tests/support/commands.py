import os
import subprocess
import sys

MESHSTREAM = [sys.executable, "-m", "meshstream"]


def meshstream(*arguments, stdin=None, env=None, status=0):
    """Run the real command, check its exit status, and return what it printed."""
    done = subprocess.run(
        [*MESHSTREAM, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done
