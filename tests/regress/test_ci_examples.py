"""The manual's jobs. Their set-up needs a container, so only their gate is run here."""

import os
import re
import subprocess
import sys

import yaml

from support.files import ROOT

PAGE = (ROOT / "docs" / "regress.md").read_text()
GITHUB, GITLAB = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))


def status_of(line, suite, **variables):
    line = line.replace("/opt/tracewind", sys.prefix)
    return subprocess.run(["sh", "-ec", line], cwd=suite.directory, env=os.environ | variables).returncode


def test_the_github_job_fails_with_a_summary_and_the_file_that_it_uploads(frozen):
    *_, gate, upload = GITHUB["jobs"]["replay"]["steps"]
    frozen.set_platform(bw="500MBps")
    summary = frozen.directory / "step summary"

    assert status_of(gate["run"], frozen, GITHUB_STEP_SUMMARY=str(summary)) == 1
    assert "1 failed" in summary.read_text()
    assert "<failure" in (frozen.directory / upload["with"]["path"]).read_text()


def test_the_gitlab_job_passes_with_the_report_that_it_names(frozen):
    job = GITLAB["gate"]

    assert status_of(job["script"][-1], frozen) == 0
    assert 'failures="0"' in (frozen.directory / job["artifacts"]["reports"]["junit"]).read_text()
