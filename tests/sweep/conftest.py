import pytest

from support.studies import write_inputs


@pytest.fixture
def lab(lab):
    write_inputs(lab.directory)
    return lab
