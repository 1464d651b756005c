import hashlib
import io
import zipfile

import numpy as np
import pytest

import melanalysis as ma
from melanalysis import ColourMap, MelanalysisError, Settings
from melanalysis.storage.archives import pack
from tests.samples import histogram


def test_a_saved_map_comes_back_whole(practice, practice_cohort, tmp_path):

    fitted = ma.train(practice, melanoma_margin=5)
    fitted.save(tmp_path / "new folder" / "map.zip")
    loaded = ColourMap.load(tmp_path / "new folder" / "map.zip")
    assert np.array_equal(loaded.labels, fitted.labels)
    assert (loaded.settings, loaded.synthetic) == (Settings(melanoma_margin=5), True)
    hashes = {hashlib.sha256(x.photograph.read()).hexdigest() for x in practice_cohort.lesions}
    assert set(loaded.photographs) == hashes
    assert loaded.to_bytes() == fitted.to_bytes()


SMALL = ColourMap.fit([histogram({(9, 9, 9): 1}), histogram({(20, 9, 9): 1})], np.array([True, False]), Settings())


FORMAT, FORMAT_VERSION = ma.ColourMap.FORMAT


def altered(kind=FORMAT, version=FORMAT_VERSION, arrays=None, **header):
    own_header, own_arrays = SMALL.state()
    return pack(kind, version, own_header | header, own_arrays | (arrays or {}))


def with_pickle():
    content, array = io.BytesIO(SMALL.to_bytes()), io.BytesIO()
    np.save(array, np.array([{}]), allow_pickle=True)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("extra.npy", array.getvalue())
    return content.getvalue()


BAD_FILES = {
    "empty": (b"", "damaged"),
    "cut short": (SMALL.to_bytes()[:-40], "damaged"),
    "pickle": (with_pickle(), "damaged"),
    "newer": (altered(version=FORMAT_VERSION + 1), "Upgrade"),
    "another kind": (altered(kind="shopping list"), "is a shopping list"),
    "unknown setting": (altered(settings={"flavour": 1}), "damaged"),
    "bin outside": (altered(arrays={"bins": np.array([0, 128**3])}), "damaged"),
    "bins not whole": (altered(arrays={"bins": np.array([0.5, 7])}), "damaged"),
    "bins twice": (altered(arrays={"bins": np.array([7, 7])}), "damaged"),
    "votes missing": (altered(arrays={"votes": np.array([1, 0])}), "damaged"),
    "more votes than lesions": (altered(arrays={"votes": np.array([[2, 0], [0, 1]])}), "damaged"),
    "lesions in words": (altered(lesions=["one", "one"]), "damaged"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_refused_as_it_is_opened(case):
    content, message = BAD_FILES[case]
    with pytest.raises(MelanalysisError, match=message):
        ColourMap.load(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MelanalysisError, match=r"gone\.zip cannot be read"):
        ColourMap.load(tmp_path / "gone.zip")
