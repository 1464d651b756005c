import pytest

import melanalysis as ma
from melanalysis.imaging import borders
from melanalysis.reporting.notebooks import MODEL_FILE, photo_notebook
from tests.notebooks import cell_values


def test_the_notebook_keeps_a_corrected_border_and_a_kept_model(practice, practice_cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "mole.jpg").write_bytes(practice[0].photograph.read())
    ma.load_model("clinical").save(MODEL_FILE)
    border = borders.drawn([(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)], skin=(0.12, 0.12, 0.08))
    notebook = photo_notebook("", border, ma.load_model(MODEL_FILE), practice_cohort.lesions[0], synthetic=True)
    *_, row, points, _, _ = cell_values(notebook, path)
    drawn, automatic = (ma.predict(ma.photograph(path, own))["score"].item() for own in (border, None))
    assert row["score"] == drawn != automatic
    assert points.sum() == pytest.approx(drawn, abs=0.06)


def test_what_cannot_be_read_or_explained_says_why(practice, tmp_path):
    with pytest.raises(ma.MelanalysisError, match="cannot be read"):
        ma.photograph(tmp_path / "missing.jpg")
    with pytest.raises(ma.MelanalysisError, match="One lesion is explained at a time"):
        ma.explain(practice)
