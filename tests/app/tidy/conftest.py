import pytest

from tests.support.heap import Heap


@pytest.fixture
def heap(person):
    heap = Heap(person)
    yield heap
    if heap.account:
        heap.account.close()
