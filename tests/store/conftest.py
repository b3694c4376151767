import pytest

from foldwise.store.opening import open_database


@pytest.fixture
def url(new_database):
    return new_database()


@pytest.fixture
def database(url):
    with open_database(url) as opened:
        yield opened
