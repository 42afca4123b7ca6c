import pytest

from support.suites import Suite, one_message


@pytest.fixture
def suite(lab):
    return Suite(lab)


@pytest.fixture
def frozen(suite):
    """One case of one message, with its baseline."""
    suite.set_trace(one_message())
    suite.set_cases({"trace": "trace"})
    suite.update()
    return suite
