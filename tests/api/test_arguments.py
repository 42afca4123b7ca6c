"""What a notebook's user passes, rightly or not."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tracewind import api
from tracewind.datasets import build_demo

LONE_NS = 2_000  # of one_message on the lab's ring: a link's 1 us, and 1,000 bytes with the envelope


def one_message(mpi):
    mpi.recv(0) if mpi.rank else mpi.send(1, 984)


@pytest.fixture(autouse=True)
def no_default_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TRACEWIND_STORE", raising=False)


@pytest.fixture(scope="module")
def run(module_lab):
    return module_lab.record(2, one_message)


def test_a_run_stands_for_its_name_and_its_store(lab):
    run = lab.record(2, one_message)

    replayed = api.replay(run, lab.platform(), name="again")

    assert replayed == api.open_run("again", store=lab.store)
    assert [each.run for each in api.compare([run, "again"]).runs] == [run.name, "again"]
    assert api.check(run).run == api.export(run, "perfetto", "out.pftrace").run == run.name
    assert api.report(replayed, "out.html").exists()
    api.remove_run(replayed)
    assert lab.store.names() == [run.name]
    assert not Path("tracewind-runs").exists()


def test_a_run_is_never_taken_for_another_of_its_name(lab, run):
    namesake = lab.record(2, one_message)
    assert namesake.name == run.name

    with pytest.raises(api.TracewindError, match="Give runs of one store"):
        api.compare([run, namesake])
    with pytest.raises(api.TracewindError, match="Give runs of one store"):
        api.remove_run(run, store=lab.store)
    api.remove_run(namesake)
    api.convert(lab.directory / "trace0", store=lab.store)
    with pytest.raises(api.TracewindError, match="another has taken its name"):
        api.remove_run(namesake)
    assert lab.store.names() == [run.name]


@pytest.mark.parametrize(
    "form", [str, Path, lambda path: (each for each in [path]), lambda path: np.array([str(path)])]
)
def test_one_platform_can_be_given_in_many_forms(module_lab, run, form):
    [summary] = api.compare(run, form(module_lab.platform())).runs

    assert summary.elapsed_ns == LONE_NS


def test_values_of_arrow_and_numpy_are_taken(lab):
    lab.record(2, one_message)
    names = api.runs(store=lab.store)["run"]
    settings = {"bandwidth_scale": np.float64(0.5), "seed": np.int64(3)}

    [summary] = api.compare(names, lab.platform(), settings=settings, seeds=np.int64(1), store=lab.store).runs

    assert (summary.elapsed_ns, summary.scenario) == (
        LONE_NS + 1_000,
        {"bandwidth_scale": "0.5", "seed": "3"},
    )
    assert api.check(names[0], store=lab.store).trusted


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda run: api.capture("./app 'a b'", name="x"), """Write ['./app', 'a b']."""),
        (lambda run: api.calibrate("mpirun -n 2", "net.xml"), "Write ['mpirun', '-n', '2']."),
        (lambda run: api.capture(["true", None], name="x"), "each text, a path or a whole number"),
        (lambda run: api.capture_archive(["true", "\0"], "x"), "null character"),
        (
            lambda run: api.capture(["true"], name="x", ranks="4"),
            "`ranks` must be a whole number or None, not '4'",
        ),
        (lambda run: api.capture(["true"], name="x", ranks=True), "`ranks` must be a whole number"),
        (lambda run: api.capture(["true"], name="x", window=(5, 2)), "a start and a later end"),
        (lambda run: api.capture(["true"], name="x", window=(float("nan"), None)), "a start and a later end"),
        (lambda run: api.capture_archive(["true"], "x", window="2s"), "a start and a later end"),
        (lambda run: api.capture(["true"], name="x", stdout=io.StringIO()), "an open file on disk"),
        (lambda run: api.calibrate(["true"], "net.xml", timeout_s=-1), "A timeout of -1 s"),
        (lambda run: api.replay(run, ["torus"]), "`platform` must be text or a path"),
        (lambda run: api.replay([run], "torus"), "`run` must be text or a Run"),
        (lambda run: api.replay(run), "missing a required argument: 'platform'"),
        (lambda run: api.replay(run, "torus", setting={}), "Did you mean 'settings'?"),
        (lambda run: api.replay(run, "torus", settings="latency=1us"), "`settings` must be a dict"),
        (lambda run: api.replay(run, "torus", settings={"bandwidth": 25e9}), "it has no unit"),
        (lambda run: api.replay(run, "torus", settings={"compute_scale": True}), "'True' is not a factor"),
        (lambda run: api.replay(run, "torus", allow_incomplete="no"), "must be True or False"),
        (lambda run: api.replay(run, "torus", reporter=print), "must be a Reporter"),
        (lambda run: api.replay(run, "a\0b"), "null character"),
        (lambda run: api.compare([]), "no run to compare"),
        (lambda run: api.compare(run, phases={"halo": 1}), "a dict with text as keys and values"),
        (lambda run: api.new_platform("torus", "4x4", core=2), "Did you mean 'cores'?"),
        (lambda run: api.query(Path("absent.sql")), "The SQL in absent.sql cannot be read"),
        (lambda run: api.convert("x" * 5000), "too long"),
        (lambda run: run.table("message"), "Did you mean 'messages'?"),
        (lambda run: api.compare(run).table("phase"), "Did you mean 'phases'?"),
    ],
)
def test_misuse_is_explained_and_leaves_nothing(run, tmp_path, call, complaint):
    with pytest.raises(api.TracewindError) as refusal:
        call(run)

    assert complaint in str(refusal.value)
    assert list(tmp_path.iterdir()) == []


def test_sql_can_come_from_a_file(tmp_path):
    (tmp_path / "wide.sql").write_bytes("SELECT\r\n'é' AS letter".encode("utf-16"))

    for source in (tmp_path / "wide.sql", io.StringIO("SELECT 'é' AS letter")):
        assert api.query(source).to_pylist() == [{"letter": "é"}]


def test_threads_can_work_at_once_and_nothing_is_printed(lab, capfd):
    def study(name):
        assert api.capture([program], name=f"{name}-heat", ranks=2, store=lab.store).manifest.complete
        replayed = api.replay(run, platform, name=name)
        api.report(replayed, lab.directory / f"{name}.html")
        api.export(replayed, "otf2", lab.directory / f"{name}-otf2")
        with api.connect(store=lab.store) as con:
            assert con.sql(f"SELECT bytes FROM messages WHERE run = '{name}'").fetchall() == [(984,)]
        return lab.value(replayed, "SELECT max(end_ns) FROM critical_path WHERE {run}")

    run, platform, program = lab.record(2, one_message), lab.platform(), build_demo(lab.directory)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(study, ["first", "second"])) == [LONE_NS] * 2
    assert capfd.readouterr() == ("", "")
