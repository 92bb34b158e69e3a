"""Shapes of the soak whose edits no small test can stand in for."""

import pytest
import soak


@pytest.mark.parametrize(("seed", "edits"), [(1153, 6), (2249, 2)], ids=["notched ring", "decimated cube"])
def test_what_is_moved_and_rebuilt_without_the_add_on_gets_no_wrong_spot(seed, edits, monkeypatch):
    monkeypatch.setattr(soak, "EDITS_A_SHAPE", edits)
    tally = soak.soak(edits, seed)
    assert tally.edits["without_the_add_on"] == 1
    assert tally.faults == []
