import pytest

import corefgym


@pytest.fixture(scope="session")
def data():
    return corefgym.instances(corefgym.sample())
