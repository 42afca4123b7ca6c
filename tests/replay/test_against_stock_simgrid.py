import pytest

from support.halo import Halo, plain_config

FAST_LINKS = {"bw": "25GBps", "lat": "100ns"}


@pytest.mark.parametrize(
    ("machine", "size_bytes"),
    [
        (("TORUS", "8,8", 64), 100_000),
        (("TORUS", "4,4,4", 64), 100_000),
        (("TORUS", "4,4,4", 64), 16_384),
        (("FAT_TREE", "2;8,8;1,4;1,1", 64), 16_384),
    ],
)
def test_an_uneven_halo_is_within_one_percent_of_smpirun(lab, machine, size_bytes):
    halo = Halo(ranks=64, steps=10, size_bytes=size_bytes)
    platform = lab.platform(*machine, **FAST_LINKS)

    ours = lab.replay(lab.convert(halo.write_otf2(lab.directory / "halo")), platform)

    stock_ns = halo.run_in_stock_simgrid(lab.directory / "stock", platform, plain_config(65_536))
    assert ours.manifest.elapsed_ns == pytest.approx(stock_ns, rel=0.01)
