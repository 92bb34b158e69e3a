"""Shapes of the soak whose edits no small test can stand in for."""

import soak


def test_a_notched_ring_that_is_turned_and_remeshed_without_the_add_on_gets_no_wrong_spot(monkeypatch):
    monkeypatch.setattr(soak, "EDITS_A_SHAPE", 6)
    tally = soak.soak(edits=6, seed=1153)
    assert tally.edits["without_the_add_on"] == 1
    assert tally.faults == []
