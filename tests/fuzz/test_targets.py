"""The fuzzing targets on their seeds, and on seeded edits of them. It needs no atheris."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.inputs import edited, seeds
from tests.fuzz.targets import TARGETS

# A sentence takes as long as twenty of the others.
EXAMPLES = dict.fromkeys(TARGETS, 60) | {"sentence": 12}


@pytest.mark.parametrize("name", TARGETS)
def test_properties_hold(name):
    for seed in seeds(name):
        TARGETS[name](seed)

    @settings(max_examples=EXAMPLES[name])
    @given(st.builds(edited, st.sampled_from(seeds(name)), st.just(name), st.randoms()))
    def holds(text):
        TARGETS[name](text)

    holds()
