"""The cron script in docs/medline.md, as it is printed there."""

import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from tests.support.reference import ROOT


def test_the_daily_alert_reports_new_papers_on_the_heading_once(nlm, bundle, tmp_path):
    def paper(pmid, title, added):
        abstract = f"We studied women. {title}."
        return {"pmid": pmid, "title": title, "abstract": abstract, "added": added}

    today = datetime.now(UTC).date().isoformat()
    records = [
        paper("7001", "Tamoxifen for breast cancer after mastectomy", today),
        paper("7002", "Aspirin for asthma and wheeze", today),
        paper("7003", "Cisplatin for breast cancer after mastectomy", "2009-1-1"),
    ]
    nlm.publish("updatefiles", "26n1335", records)
    script = re.search(r"#!/bin/sh.*?(?=```)", (ROOT / "docs/medline.md").read_text(), re.DOTALL)[0]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    variables = os.environ | {"HOME": str(tmp_path), "MESHSTREAM_MODEL": str(bundle), "PATH": path}
    subprocess.run(["sh", "-c", script], env=variables, check=True)
    report = tmp_path / "alerts/pubmed26n1335.html"
    assert re.findall(r"PMID (\d+)", report.read_text()) == ["7001"]
    report.write_text("read")
    subprocess.run(["sh", "-c", script], env=variables, check=True)
    assert report.read_text() == "read"
