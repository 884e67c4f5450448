"""The manual's pages, and the examples in them."""

import re
import shlex

from tests.support.reference import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    """Each fenced example in that language, after its page's name."""
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [(page.name, code) for page in PAGES for code in pattern.findall(page.read_text())]


def command_lines(code):
    """The arguments of each call of `meshstream`, without the shell's part of the line."""
    calls = re.findall(r"(?:^|[ (])meshstream ([a-z][^#|&>)\n]*)", code.replace("\\\n", " "), re.M)
    return [shlex.split(call) for call in calls]
