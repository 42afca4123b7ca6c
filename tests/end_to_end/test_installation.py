import os
import site
import subprocess
import sys
import venv
from pathlib import Path

from support.browser import OpenReport, chromium
from support.files import ROOT


def test_a_wheel_runs_the_demo_and_writes_a_report_from_an_empty_folder(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    # The build folder of the editable install saves compiling again.
    build = ["--no-build-isolation", "--config-settings", "build-dir=build/native"]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([*pip, "wheel", "--no-deps", *build, "-w", tmp_path, ROOT], env=environment, check=True)
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    subprocess.run([*pip, "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl")], check=True)
    # A folder named in a .pth file lends its packages, but not its own .pth files, and so not the checkout.
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    (tmp_path / "empty").mkdir()

    def output(*command):
        return subprocess.run(
            command, cwd=tmp_path / "empty", check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    table = output(python.with_name("tracewind"), "demo")

    assert output(python, "-c", "import tracewind.api; print(tracewind.api.__file__)").startswith(
        str(packages)
    )
    assert all(word in table for word in ("torus", "fattree", "dragonfly", "transpose", "Busiest links"))
    stored = {run.name for run in (tmp_path / "empty" / "tracewind-runs").iterdir()}
    assert stored == {"demo", "demo-dragonfly", "demo-fattree", "demo-torus"}
    for source in (ROOT / "datasets" / "workloads").rglob("*.[ch]"):
        assert (packages / "tracewind" / source.relative_to(ROOT)).read_text() == source.read_text()
    output(python.with_name("tracewind"), "report", "demo-torus", "-o", "demo.html")
    with chromium() as browser:
        assert "congestion-demo-torus" in OpenReport(browser, tmp_path / "empty" / "demo.html").figure_names()
