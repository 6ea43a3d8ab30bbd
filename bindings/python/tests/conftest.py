import os
from pathlib import Path

import hat
import pytest
from libraries import MAKERS

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["HAT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def library(request):
    return MAKERS[request.param]()


@pytest.fixture(scope="session")
def source():
    return Path(__file__).with_name("kernels.wsl")


@pytest.fixture(scope="session")
def kernels(source):
    return hat.load(source)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[3] / "examples"
