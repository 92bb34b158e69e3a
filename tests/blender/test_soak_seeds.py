"""Shapes of the soak whose edits no small test can stand in for."""

import pytest
import soak


@pytest.mark.parametrize(("seed", "edits"), [(1153, 6), (2249, 2)], ids=["notched ring", "decimated cube"])
def test_what_is_moved_and_rebuilt_without_the_add_on_gets_no_wrong_spot(seed, edits, monkeypatch):
    monkeypatch.setattr(soak, "EDITS_A_SHAPE", edits)
    tally = soak.soak(edits, seed)
    assert tally.edits["without_the_add_on"] == 1
    assert tally.faults == []


def test_a_label_stays_on_a_seam_whose_vertices_differ_by_rounding(monkeypatch):
    monkeypatch.setattr(soak, "EDITS_A_SHAPE", 13)
    tally = soak.soak(13, 3067)
    assert tally.edits["decimate_in_edit_mode"] == 2
    assert tally.faults == []
