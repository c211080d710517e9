"""Commands, flags and JSON fields are only ever added to."""

from tests.test_keeping.surface import breaks, recorded, surface


def test_nothing_that_was_released_is_gone_and_what_is_new_is_recorded(tmp_path):
    today = surface(tmp_path)
    assert breaks(recorded(), today) == [], "These would break people's scripts."
    assert sorted(today - recorded()) == [], "Run: python -m tests.test_keeping.surface"


def test_a_removal_or_a_newly_required_flag_is_a_break_and_an_addition_is_not():
    old = {"run", "run --older", "run => .id", "run --user is required"}
    assert breaks(old, old | {"run --fast", "new", "new --name is required"}) == []
    assert breaks(old, {"run", "run --older VALUE", "run --name is required"}) == [
        "run --name is required",
        "run --older",
        "run => .id",
    ]
