from hypothesis import given
from hypothesis import strategies as st

from handoff_voice.connectors.imap import uids

SETS = st.sets(st.integers(1, 12) | st.integers(4090, 4100) | st.integers(1, 2**32 - 1))


@given(SETS, st.lists(SETS, max_size=4))
def test_what_is_still_to_read_survives_packing(left, pages):
    todo = uids.Dwindling(left)
    for page in pages:
        todo.remove(page)
        left = left - page
    assert uids.unpack(todo.packed) == sorted(left)
