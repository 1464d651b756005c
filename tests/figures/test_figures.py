import base64
import io

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from melanalysis.colour.extrapolation import Label
from melanalysis.features import overlays
from melanalysis.reporting.figures.style import MELANOMA, rgb
from melanalysis.reporting.figures.voxels import outer_faces
from tests.samples import histogram

TWO_BINS = ma.ColourMap.fit(
    [histogram({(40, 45, 50): 1}), histogram({(70, 45, 50): 1})], np.array([True, False]), ma.Settings()
)


@pytest.mark.parametrize("seed", range(3))
def test_a_surface_faces_outwards_and_encloses_its_cells(seed):
    cells = np.random.default_rng(seed).random((4, 5, 6)) < 0.6
    corners, triangles = outer_faces(cells, cells)
    assert np.linalg.det(corners.round()[triangles]).sum() / 6 == pytest.approx(cells.sum())
    assert cells[tuple(corners.astype(int).T)].all(), "every corner lies in a cell of its own face"
    assert len(triangles) < 2 * sum(np.diff(np.pad(cells, 1), axis=axis).sum() for axis in range(3))


@pytest.mark.parametrize("passes", [0, 2])
def test_bins_are_drawn_at_their_relative_colour(passes):
    mesh, _skin = ma.plot(TWO_BINS, passes=passes, show=[Label.MELANOMA]).data
    for axis, low in zip((mesh.x, mesh.y, mesh.z), (-95, -75, -55), strict=True):
        assert (axis.min(), axis.max()) == pytest.approx((low - 4 * passes, low + 4 + 4 * passes), abs=0.05)
    assert len(mesh.i) == 12 * (passes + 1) ** 2


def test_true_colour_is_the_skin_plus_the_difference():
    mesh = ma.plot(TWO_BINS, skin=(200, 150, 20)).data[0]
    assert np.min(mesh.vertexcolor, axis=0).tolist() == [105, 75, 0]


@pytest.mark.parametrize(
    ("axis", "level", "place"), [("blue", -53, (-93, -73)), ("green", -73, (-93, -53)), ("red", -93, (-73, -53))]
)
def test_a_slice_puts_the_bin_in_its_place(axis, level, place):
    image = ma.plot(TWO_BINS, "slice", axis=axis, level=level, passes=0).data[0]
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(image.source.partition(",")[2]))))
    ((row, column),) = np.argwhere((pixels == (*rgb(MELANOMA), 255)).all(axis=-1))
    assert (image.x0 + column * image.dx, image.y0 + row * image.dy) == place
    assert image.text[row][column] == "Melanoma"


def test_a_slice_names_only_the_labels_that_it_shows():
    for level, names in ((-93, ["Melanoma bins"]), (27, ["Benign bins"])):
        assert [key.name for key in ma.plot(TWO_BINS, "slice", axis="red", level=level, passes=0).data[1:]] == names


def test_the_roc_marker_is_the_held_out_point_and_lies_on_the_curve(practice_evaluation):
    curve, marker, _chance = ma.plot(practice_evaluation).data
    point = practice_evaluation.point
    expected = pytest.approx((100 * point.flagged / 82, 100 * point.found / 48))
    assert (marker.x[0], marker.y[0]) == expected
    assert (curve.x[20], curve.y[20]) == expected
    assert (curve.x[0], curve.y[0], curve.x[-1], curve.y[-1]) == (0, 0, 100, 100)


def test_rates_and_scores_show_the_held_out_lesions(practice_evaluation):
    scores = practice_evaluation.table().query("diagnosis == 'melanoma'").score.to_numpy()
    rates = ma.plot(practice_evaluation, "rates")
    assert rates.data[2].y == pytest.approx(100 * (scores[:, None] > rates.data[2].x).mean(axis=0))
    assert rates.layout.shapes[0].x0 == practice_evaluation.point.threshold
    assert [bars.y.sum() for bars in ma.plot(practice_evaluation, "scores").data] == pytest.approx([100, -100])


def test_only_synthetic_figures_say_so(practice_map, practice_evaluation):
    figures = [ma.plot(practice_map, kind) for kind in ("bins", "slice")]
    figures += [ma.plot(practice_evaluation, kind) for kind in ("roc", "rates", "scores")]
    assert [figure.layout.title.text for figure in figures] == ["Synthetic"] * 5
    assert "Synthetic" not in ma.plot(TWO_BINS).to_json()


def test_the_overlay_lights_the_pixels_that_the_score_counts(practice_cohort, practice_map):
    for lesion in practice_cohort.lesions[::20]:
        view = lesion.view()
        lit = overlays.melanoma_pixels(lesion, view, practice_map)
        assert 100 * lit[view.inside].mean() == pytest.approx(practice_map.percent([lesion.histogram])[0])
        assert not lit[~view.inside].any()


def test_marks_change_a_copy_of_the_picture(practice_cohort, practice_map):
    lesion = practice_cohort.lesions[0]
    view, commonest = lesion.view(), lesion.histogram.bins[lesion.histogram.counts.argmax()]
    picture = overlays.close_up(lesion.read_photograph(), view, overlays.TILE)
    before = picture.tobytes()
    marked = [
        overlays.with_border(picture, view),
        overlays.with_skin_sample(picture, view),
        overlays.with_melanoma_colour(picture, lesion, view, practice_map),
        overlays.with_bin_lit(picture, lesion, view, commonest),
    ]
    assert picture.tobytes() == before
    assert len({before, *(own.tobytes() for own in marked)}) == 5
    assert (np.asarray(marked[-1]) == overlays.LIT).all(axis=-1).any()
