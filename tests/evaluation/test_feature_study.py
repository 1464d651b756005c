from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from melanalysis.evaluation import feature_study
from melanalysis.features.catalogue import FEATURES, FROM_MAP, MEASURED
from tests.feature_samples import cohort_from_features
from tests.samples import disc, painted, write_class_folders, write_lesions


@pytest.mark.parametrize("published", [False, True])
def test_no_row_comes_from_a_map_that_saw_its_group(practice_cohort, monkeypatch, published):
    def paired(lesions):
        """Neighbours share a group, as do some compared lesions and some that are set aside."""
        return [replace(x, group=str(place // 2)) for place, x in enumerate(lesions)]

    settings = ma.Settings().with_protocol(published)
    cohort = replace(
        practice_cohort,
        settings=settings,
        lesions=paired(practice_cohort.lesions),
        set_aside=paired(practice_cohort.set_aside),
    )
    # A stand-in map is the groups that it saw. F4 tells if it saw this one, F5 how many, and F6 which was scored.
    monkeypatch.setattr(feature_study, "train_map", lambda lesions, *_: {x.group for x in lesions})
    monkeypatch.setattr(
        feature_study,
        "map_features",
        lambda seen, lesions: [(x.group in seen, len(seen), int(x.group)) for x in lesions],
    )
    table = ma.study(cohort).table
    assert len(table) > len(cohort.lesions)
    assert (table["F4"] == 0).all()
    assert table["F5"].between(48, 56).all()  # four fifths of 65 groups
    assert (table["F6"] == table["group"].astype(int)).all()


def test_statistics_describe_the_compared_lesions(practice_cohort):
    study, melanoma = ma.study(practice_cohort), practice_cohort.melanoma
    values = np.array([lesion.measurement.features[MEASURED.index("F2")] for lesion in practice_cohort.lesions])
    ours = study.summary().loc["F2", ["min", "max", "mean", "sd"]].tolist()
    assert ours == pytest.approx([values.min(), values.max(), values.mean(), values.std(ddof=1)])
    assert study.summary().loc["F19", "paper_max"] == 41.15
    assert study.diagnosis_correlations().loc["F2", "melanoma"] == pytest.approx(np.corrcoef(values, melanoma)[0, 1])

    heatmap = ma.plot(study, clustered=True).data[0]
    row, column = heatmap.customdata[3][11]
    assert heatmap.z[3][11] == pytest.approx(np.corrcoef(study.compared[row], study.compared[column])[0, 1])
    assert sum(bars.y.sum() for bars in ma.plot(study, "histograms").data) == len(study.table)


def test_ranking_learns_which_way_a_feature_points():
    melanoma = np.arange(30) < 12
    cohort = cohort_from_features(melanoma, F2=np.arange(30), F3=melanoma)
    ranking = feature_study.FeatureStudy(cohort, None, "No map.").ranking()
    assert ranking[["auc", "in_melanoma"]].head(2).to_records().tolist() == [("F2", 1, "lower"), ("F3", 1, "higher")]
    assert (ranking["auc"][2:] == 0.5).all()


def test_without_enough_diagnoses_the_other_features_remain(tmp_path):
    study = ma.study(write_class_folders(tmp_path, melanomas=2))
    assert "F4 to F6 are left empty" in study.note
    assert "melanomas from 2" in study.note
    assert study.table[list(FROM_MAP)].isna().all(axis=None)
    assert np.isfinite(study.table[list(MEASURED)]).all(axis=None)
    assert np.isfinite(study.correlations()).all(axis=None)
    with pytest.raises(ma.MelanalysisError, match="Too few lesions"):
        ma.select(tmp_path)


def test_one_lesion_without_a_diagnosis_has_statistics(tmp_path):
    study = ma.study(write_lesions(tmp_path, "only"))
    assert study.constant == list(MEASURED)
    assert (study.summary()["sd"] == 0).all()
    assert (study.diagnosis_correlations() == 0).all(axis=None)


def test_awkward_lesions_give_numbers_or_a_reason(tmp_path):
    """Besides the masks, F1 is nearly constant, and one diagnosis has two members."""
    write_lesions(write_class_folders(tmp_path) / "vascular", "v0", "v1", colour=(170, 40, 60))
    masks = {"speck": disc(64, 2), "tiny": disc(64, 2.5), "parts": disc(64, 6, (20, 20)) | disc(64, 4, (40, 44))}
    for shade, (name, inside) in enumerate(masks.items()):
        Image.fromarray(painted(inside, (120 + 9 * shade, 80, 60))).save(tmp_path / "nevus" / f"{name}.png")
        Image.fromarray(inside).save(tmp_path / "nevus" / f"{name}_mask.png")
    cohort = ma.measure(tmp_path)
    assert [(skip.file, skip.reason) for skip in cohort.skipped] == [
        ("nevus/speck.png", "The border holds under 20 pixels, too few to measure.")
    ]
    study = ma.study(cohort)
    assert (len(study.table), study.note) == (16, "")
    assert "vascular" in study.diagnosis_correlations()
    selection = ma.select(replace(cohort, settings=replace(cohort.settings, folds=3, correlation_cutoff=0.999)))
    for table in (study.table[list(FEATURES)], study.diagnosis_correlations(), selection.selected.folds()):
        assert np.isfinite(table).all(axis=None)
