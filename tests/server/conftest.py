import pytest

from tests.support import serving


@pytest.fixture(scope="session")
def url(translator_folder, reverse_folder):
    with serving(translator_folder, reverse_folder) as (_, address):
        yield address
