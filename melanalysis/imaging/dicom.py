"""The picture in a DICOM file."""

import io
from typing import Any

import numpy as np
from PIL import Image, JpegImagePlugin

from melanalysis.errors import MelanalysisError
from melanalysis.imaging.colour_spaces import named_profile
from melanalysis.imaging.limits import check_size


def dicom_picture(content: bytes) -> Image.Image:
    """With 8 bits a colour, and with its colour profile in ``info``."""
    import pydicom  # slow to import, and rarely needed

    if pydicom.uid.DeflatedExplicitVRLittleEndian.encode() in content[:1024]:
        # pydicom would inflate it whole, before its size could be checked.
        raise MelanalysisError("The DICOM file is deflated. Export it uncompressed, or as a JPEG.")
    syntax = None
    try:
        dicom = pydicom.dcmread(io.BytesIO(content))
        syntax = dicom.file_meta.TransferSyntaxUID
        check_size(dicom.Rows, dicom.Columns)
        if int(dicom.get("NumberOfFrames") or 1) > 1:
            raise MelanalysisError("The DICOM file holds several frames. Export the one that shows the lesion.")
        picture = _self_described(dicom) or _decoded(dicom)
        picture.info = {"icc_profile": _profile(dicom, picture.info.get("icc_profile"))}
    except MelanalysisError:
        raise
    except Exception as error:  # pydicom has no error class of its own for a file that it cannot decode
        cause = (
            f"or its compression ({syntax.name}) cannot be read"
            if syntax and syntax.is_compressed
            else "or holds no picture"
        )
        raise MelanalysisError(f"The DICOM file is damaged, {cause}. Export it as a JPEG.") from error
    return picture


def _profile(dicom: Any, embedded: bytes | None) -> bytes | None:
    """A profile comes before a colour space's name. Either may stand in the Optical Path Sequence."""
    places = [dicom, *(dicom.get("OpticalPathSequence") or ())]
    profiles = [*(place.get("ICCProfile") for place in places), embedded]
    profiles += [named_profile(str(place.get("ColorSpace") or "").upper()) for place in places]
    return next(filter(None, profiles), None)


def _self_described(dicom: Any) -> Image.Image | None:
    """A JPEG that says how its own colours are coded is believed before the DICOM tags, which are often wrong."""
    from pydicom.encaps import generate_frames
    from pydicom.uid import JPEG2000TransferSyntaxes, JPEGBaseline8Bit

    syntax = dicom.file_meta.TransferSyntaxUID
    deep = syntax in JPEG2000TransferSyntaxes and dicom.BitsStored > 8 and dicom.PhotometricInterpretation != "YBR_FULL"
    if dicom.SamplesPerPixel != 3 or not (syntax == JPEGBaseline8Bit or deep):
        return None
    frame = next(generate_frames(dicom.PixelData, number_of_frames=1))
    picture = Image.open(io.BytesIO(frame), formats=("JPEG", "JPEG2000"))
    check_size(*picture.size)
    marked = not picture.info.keys().isdisjoint(("jfif", "adobe", "exif"))
    marked = marked or (picture.format == "JPEG" and JpegImagePlugin.get_sampling(picture) > 0)  # only YCbCr is thinned
    return picture.convert("RGB") if deep or marked or dicom.PhotometricInterpretation != "RGB" else None


def _decoded(dicom: Any) -> Image.Image:
    from pydicom.pixels import apply_color_lut, pixel_array

    pixels, bits = pixel_array(dicom), dicom.BitsStored
    if dicom.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dicom)
        bits = 8 * pixels.itemsize
    if pixels.ndim == 2:  # perhaps a mask, whose 0 and 1 must stay apart
        return Image.fromarray(pixels.astype(np.int32))
    return Image.fromarray((pixels >> max(bits - 8, 0)).astype(np.uint8))
