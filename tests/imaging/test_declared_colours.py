"""Files whose colours are right only if what they declare is heeded."""

import io

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin
from pydicom import Dataset, dcmwrite
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.uid import JPEGBaseline8Bit, SecondaryCaptureImageStorage, generate_uid

from melanalysis import MelanalysisError
from melanalysis.imaging import photographs
from melanalysis.imaging.photographs import decode_photograph, encode

SKIN = np.full((32, 32, 3), (200, 140, 110), np.uint8)
AS_P3 = (210, 137, 103)
"""Those levels, if they are Display P3's, in sRGB."""


def tiff(levels, **options):
    tifffile.imwrite(content := io.BytesIO(), levels, photometric="rgb", **options)
    return content.getvalue()


def dicom(photometric, **options):
    file = Dataset()
    file.file_meta = FileMetaDataset()
    file.file_meta.TransferSyntaxUID = JPEGBaseline8Bit
    file.SOPClassUID, file.SOPInstanceUID = SecondaryCaptureImageStorage, generate_uid()
    file.Rows, file.Columns, file.SamplesPerPixel, file.PlanarConfiguration = 32, 32, 3, 0
    file.BitsAllocated, file.BitsStored, file.HighBit, file.PixelRepresentation = 8, 8, 7, 0
    file.PhotometricInterpretation = photometric
    file.PixelData = encapsulate([encode(Image.fromarray(SKIN), **options)])
    dcmwrite(content := io.BytesIO(), file, enforce_file_format=True)
    return content.getvalue()


def p3_png():
    (chunks := PngImagePlugin.PngInfo()).add(b"cICP", bytes([12, 13, 0, 1]))
    return encode(Image.fromarray(SKIN), "PNG", pnginfo=chunks)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: tiff(np.moveaxis(SKIN.astype(np.uint16) * 257, -1, 0), planarconfig="separate"), SKIN),
        (lambda: tiff(SKIN.astype(np.uint16) * 16, extratags=[(281, "H", 3, (4095,) * 3)]), SKIN),
        (lambda: dicom("RGB"), SKIN),
        (lambda: dicom("YBR_FULL_422"), SKIN),
        (lambda: dicom("YBR_FULL", keep_rgb=True, subsampling=0), SKIN),
        (lambda: dicom("YBR_FULL_422", icc_profile=photographs._coded_profile(12, 13)), AS_P3),
        (p3_png, AS_P3),
    ],
)
def test_colours(make, expected):
    assert np.abs(np.asarray(decode_photograph(make())).astype(int) - expected).max() <= 2


def test_a_raw_file_is_refused_by_name():
    with pytest.raises(MelanalysisError, match="raw file"):
        decode_photograph(tiff(SKIN, extratags=[(50706, "B", 4, (1, 4, 0, 0))]))


def test_without_pi_heif_only_heic_is_refused(monkeypatch):
    monkeypatch.setattr(photographs, "FORMATS", ("JPEG", "PNG"))
    assert decode_photograph(encode(Image.fromarray(SKIN))).size == (32, 32)
    with pytest.raises(MelanalysisError, match="HEIC cannot be read on this computer"):
        decode_photograph(b"\0\0\0\x18ftypheic" + bytes(200))
