from pathlib import Path

import pytest

import melanalysis as ma
from melanalysis.features.catalogue import feature_codes


def test_the_manual_lists_the_catalogue():
    rows = "\n".join(f"| {' | '.join(row)} |" for row in ma.catalogue().itertuples())
    manual = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")
    assert f"---|\n{rows}\n\n" in manual, f"Put these rows in docs/reference.md:\n{rows}"


def test_features_go_by_code_or_name_and_come_in_order():
    assert feature_codes(" f10,Asymmetry, F2,red variegation") == ("F2", "F10", "variegation_red")


@pytest.mark.parametrize(("names", "message"), [("F1,F20", "no feature “F20”"), ([], "at least one")])
def test_a_wrong_choice_of_features_is_explained(names, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        feature_codes(names)
