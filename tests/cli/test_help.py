import subprocess
import sys

import pytest

from tests.support.commands import meshstream


@pytest.mark.parametrize("group", [(), ("tagger",), ("dead-letters",)])
def test_no_summary_is_cut_off(group):
    listed = meshstream(*group, "--help").stdout.partition("Commands:")[2]
    assert listed
    assert "...\n" not in listed


def test_help_loads_no_heavy_library():
    program = "import sys, meshstream.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "numba", "sklearn", "aiokafka", "fastapi"} & set(loaded)
