from pathlib import PurePosixPath

import melanalysis as ma
from melanalysis.datasets import edits


def pairs_in(cohort):
    def name(lesion_id):
        return PurePosixPath(cohort.by_id[lesion_id].image).stem.removesuffix("_orig")

    return {frozenset(map(name, match[:2])): match for match in cohort.matches}


def test_waterloos_second_photographs_are_kept_together_until_the_user_parts_them(waterloo):
    cohort = ma.measure(waterloo)
    pairs = pairs_in(cohort)
    assert set(map(frozenset, [("NM4", "NM5"), ("39", "42"), ("SSM74", "D53_2")])) <= pairs.keys() and len(pairs) <= 5
    assert all(cohort.by_id[a].group == cohort.by_id[b].group for a, b, _ in cohort.matches)
    assert ma.check(waterloo).query("finding == 'Conflicting diagnoses'")["image"].str.contains("SSM74").any()

    first, second, _ = pairs[frozenset(("39", "42"))]
    for same in (True, False):
        answered = ma.measure(waterloo.edited(edits.set_same_lesion(first, second, same)))
        assert frozenset(("39", "42")) not in pairs_in(answered)
        assert (answered.by_id[first].group == answered.by_id[second].group) == same


def test_a_slanted_darker_view_of_a_drawn_lesion_is_certain(practice):
    def again(picture):
        return picture.rotate(40, 2, fillcolor=picture.getpixel((0, 0))).resize((300, 260), 2)

    images, masks = (
        [read(x) for x in practice.lesions[:12]] for read in (lambda x: x.read_photograph(), lambda x: x.read_mask())
    )
    images.append(again(images[3]).point(lambda level: 0.8 * level))
    masks.append(again(masks[3]).point(lambda level: level > 127))
    assert {pair: match.certain for pair, match in pairs_in(ma.measure(ma.from_arrays(images, masks))).items()} == {
        frozenset(("image 3", "image 12")): True
    }
