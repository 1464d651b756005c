"""Files whose colours are right only if what they declare is heeded."""

import io
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin
from pydicom import Dataset, dcmwrite
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.uid import JPEGBaseline8Bit, SecondaryCaptureImageStorage, generate_uid

from melanalysis import MelanalysisError
from melanalysis.imaging import colour_spaces, photographs
from melanalysis.imaging.photographs import decode_photograph, encode

SKIN = np.full((32, 32, 3), (200, 140, 110), np.uint8)
AS_P3 = (210, 137, 103)
"""Those levels, if they are Display P3's, in sRGB."""
P3_PROFILE = colour_spaces.coded_profile(12, 13)
SRGB = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
P3 = (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
ADOBE = (0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
ROMM = (0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)
FROM_ADOBE = [[1.3984, -0.3984, 0], [0, 1, 0], [0, -0.0429, 1.0429]]
FROM_ROMM = [[2.0341, -0.7274, -0.3067], [-0.2288, 1.2317, -0.0029], [-0.0086, -0.1533, 1.1619]]


def in_srgb(matrix, gamma):
    """SKIN, if its levels have this gamma and this matrix takes them to linear sRGB."""
    return 255 * (1.055 * (matrix @ (SKIN[0, 0] / 255) ** gamma) ** (1 / 2.4) - 0.055)


def tiff(levels, **options):
    tifffile.imwrite(content := io.BytesIO(), levels, photometric="rgb", **options)
    return content.getvalue()


def tagged(**tags):
    (item := Dataset()).update(tags)
    return item


def dicom(photometric, tags=None, **options):
    file = tagged(**tags or {})
    file.file_meta = FileMetaDataset()
    file.file_meta.TransferSyntaxUID = JPEGBaseline8Bit
    file.SOPClassUID, file.SOPInstanceUID = SecondaryCaptureImageStorage, generate_uid()
    file.Rows, file.Columns, file.SamplesPerPixel, file.PlanarConfiguration = 32, 32, 3, 0
    file.BitsAllocated, file.BitsStored, file.HighBit, file.PixelRepresentation = 8, 8, 7, 0
    file.PhotometricInterpretation = photometric
    file.PixelData = encapsulate([encode(Image.fromarray(SKIN), **options)])
    dcmwrite(content := io.BytesIO(), file, enforce_file_format=True)
    return content.getvalue()


def optical_path(**tags):
    return dicom("YBR_FULL_422", {"OpticalPathSequence": [tagged(**tags)]})


def png(chromaticities=(), gamma=None, profile=None, mode="RGB", **others):
    chunks = PngImagePlugin.PngInfo()
    if chromaticities:
        chunks.add(b"cHRM", struct.pack(">8I", *(round(1e5 * number) for number in chromaticities)))
    if gamma:
        chunks.add(b"gAMA", struct.pack(">I", round(1e5 / gamma)))
    for name, numbers in others.items():
        chunks.add(name.encode(), bytes(numbers))
    picture = Image.fromarray(SKIN).convert(mode, palette=Image.Palette.ADAPTIVE)
    return encode(picture, "PNG", pnginfo=chunks, icc_profile=profile)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: tiff(np.moveaxis(SKIN.astype(np.uint16) * 257, -1, 0), planarconfig="separate"), SKIN),
        (lambda: tiff(SKIN.astype(np.uint16) * 16, extratags=[(281, "H", 3, (4095,) * 3)]), SKIN),
        (lambda: dicom("RGB"), SKIN),
        (lambda: dicom("YBR_FULL_422"), SKIN),
        (lambda: dicom("YBR_FULL", keep_rgb=True, subsampling=0), SKIN),
        (lambda: dicom("YBR_FULL_422", icc_profile=P3_PROFILE), AS_P3),
        (lambda: optical_path(ICCProfile=P3_PROFILE), AS_P3),
        (lambda: optical_path(ICCProfile=P3_PROFILE, ColorSpace="ROMMRGB"), AS_P3),
        (lambda: optical_path(ColorSpace="DISPLAYP3"), AS_P3),
        (lambda: optical_path(ColorSpace="ROMMRGB"), in_srgb(FROM_ROMM, 1.8)),
        (lambda: optical_path(ColorSpace="SRGB"), SKIN),
        (lambda: dicom("RGB", {"ColorSpace": "ADOBERGB"}), in_srgb(FROM_ADOBE, 2.2)),
        (lambda: png(cICP=[12, 13, 0, 1]), AS_P3),
        (lambda: png(cICP=[1, 8, 0, 1]), in_srgb(np.eye(3), 1)),
        (lambda: png(P3), AS_P3),
        (lambda: png(P3, mode="P"), AS_P3),
        (lambda: png(ADOBE, 2.2, mode="RGBA"), in_srgb(FROM_ADOBE, 2.2)),
        (lambda: png(ROMM, 1.8), in_srgb(FROM_ROMM, 1.8)),
        (lambda: png(gamma=1), in_srgb(np.eye(3), 1)),
        (lambda: png(ROMM, 1.8, sRGB=[0]), SKIN),
        (lambda: png(ROMM, 1.8, P3_PROFILE), AS_P3),
        (lambda: png(ROMM, 1.8, P3_PROFILE, cICP=[1, 13, 0, 1]), SKIN),
        (lambda: png(profile=P3_PROFILE, cICP=[2, 2, 0, 1]), AS_P3),
    ],
)
def test_colours(make, expected):
    assert np.abs(np.asarray(decode_photograph(make())).astype(int) - expected).max() <= 2


@pytest.mark.parametrize(("chromaticities", "gamma"), [(SRGB, 2.2), ((), 2.2), (SRGB, None), ((0,) * 8, None)])
def test_chunks_that_spell_srgb_or_nothing_change_no_level(chromaticities, gamma):
    assert np.array_equal(decode_photograph(png(chromaticities, gamma)), SKIN)


@pytest.mark.parametrize(("chromaticities", "gamma"), [((0.3,) * 8, 2.2), ((0.9, 0.05, *SRGB[2:]), 2.2), (SRGB, 1e5)])
def test_an_impossible_colour_space_is_refused(chromaticities, gamma):
    with pytest.raises(MelanalysisError, match="profile is damaged"):
        decode_photograph(png(chromaticities, gamma))


def test_a_raw_file_is_refused_by_name():
    with pytest.raises(MelanalysisError, match="raw file"):
        decode_photograph(tiff(SKIN, extratags=[(50706, "B", 4, (1, 4, 0, 0))]))


def test_without_pi_heif_only_heic_is_refused(monkeypatch):
    monkeypatch.setattr(photographs, "FORMATS", ("JPEG", "PNG"))
    assert decode_photograph(encode(Image.fromarray(SKIN))).size == (32, 32)
    with pytest.raises(MelanalysisError, match="HEIC cannot be read on this computer"):
        decode_photograph(b"\0\0\0\x18ftypheic" + bytes(200))
