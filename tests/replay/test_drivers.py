"""With exact rates the direct driver gives every row that SMPI gives."""

import pytest

from support.charm import record_charm, stepping
from support.files import REFERENCE_TRACES
from support.programs import MACHINES, random_program
from support.task_replays import record
from support.zones import platform_xml, ring
from tracewind.store.schema import TABLES

pytestmark = pytest.mark.usefixtures("kept_engine")

TRACES = sorted(folder.name for folder in REFERENCE_TRACES.iterdir() if folder.is_dir())
OVERHEADS = {"smpi/os": "0:3e-6:0", "smpi/ois": "0:7e-6:0", "smpi/or": "0:1e-6:1e-10"}


def differing_tables(lab, run, platform, **settings):
    smpi, direct = (lab.replay(run, platform, engine=each, **settings) for each in ("smpi", "direct"))
    assert [each.manifest.provenance["driver"] for each in (smpi, direct)] == ["smpi", "direct"]
    assert smpi.row_count("flows") > 0
    return [table for table in TABLES if not smpi.table(table).equals(direct.table(table))]


@pytest.fixture(scope="module")
def program(module_lab):
    return module_lab.record(13, random_program(1, 13))


@pytest.mark.parametrize("trace", TRACES)
def test_on_each_reference_trace(lab, trace):
    platform = lab.platform(*MACHINES[TRACES.index(trace) % 3])

    assert differing_tables(lab, lab.convert(REFERENCE_TRACES / trace), platform) == []


@pytest.mark.parametrize(
    ("machine", "config", "settings"),
    [
        (0, {}, {"routing": "valiant", "placement": "random", "seed": 3}),
        (0, {}, {"routing": "adaptive", "eager_limit": "1GB"}),
        (1, {}, {"routing": "adaptive", "eager_limit": 0}),
        (2, {}, {"routing": "ugal", "ranks_per_node": 2}),
        (1, OVERHEADS | {"network/model": "SMPI"}, {"progress": "in_mpi"}),
        (2, {"network/model": "LV08"}, {"delivery": "in_order", "extra_latency": "2us"}),
        (0, {"smpi/async-small-thresh": 100}, {"delivery": "in_turns", "allreduce": "recursive-3"}),
        (1, OVERHEADS, {"aggregation_buffer": "4kB", "aggregation_mesh": "2d"}),
        (2, {}, {"ranks_per_core": 3, "context_switch": "1us"}),
        (0, {}, {"checkpoint": "buddy", "checkpoint_period": "1ms", "state_bytes": "1MB"}),
    ],
    ids=lambda each: ",".join(each) if isinstance(each, dict) else None,
)
def test_under_each_setting(module_lab, program, machine, config, settings):
    platform = module_lab.platform(*MACHINES[machine], config=config)

    assert differing_tables(module_lab, program, platform, **settings) == []


def test_on_a_platform_of_zones(module_lab, program):
    platform = module_lab.directory / "ring.xml"
    platform.write_text(platform_xml(ring(13)))

    assert differing_tables(module_lab, program, platform) == []


def test_with_tasks_that_call_mpi(lab):
    def tasks(omp):
        with omp.single(2):
            for turn in range(4):
                with omp.task("send"):
                    omp.compute(700 * turn + 300 * omp.rank)
                    omp.send(1 - omp.rank, 30_000 * turn + 8)
                with omp.task("receive"):
                    omp.recv(1 - omp.rank, 30_000 * turn + 8)

    assert differing_tables(lab, record(lab, tasks, ranks=2), lab.platform(), blocked_tasks="yield") == []


def test_with_chares_that_migrate(lab):
    steps = stepping([0, 0, 1, 1], lambda element, _: (3, 3, 1, 1)[element] * 10**6, 4, state_bytes=10**6)

    assert differing_tables(lab, record_charm(lab, 2, steps), lab.platform(), balancer="greedy") == []
