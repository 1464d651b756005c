"""Decoding: whatever a camera or archive wrote becomes one upright 8-bit sRGB picture, with no tags."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from melanalysis.errors import MelanalysisError
from melanalysis.imaging import colour_spaces
from melanalysis.imaging.dicom import dicom_picture
from melanalysis.imaging.limits import check_size, too_large

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", *(["HEIF"] if find_spec("pi_heif") else []))
"""pi-heif has no wheel for some platforms, and is left out there."""
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What sets a picture upright, by its EXIF orientation."""
QUARTER_TURNS = (5, 6, 7, 8)
"""The orientations that exchange width and height."""

_RAW_TAGS = (ExifTags.Base.DNGVersion, ExifTags.Base.CFAPattern)

if "HEIF" in FORMATS:
    import pi_heif

    pi_heif.register_heif_opener()
# Pillow warns from 89 megapixels, which phones exceed; MAX_PIXELS is checked before anything is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class NotAPictureError(MelanalysisError):
    """The content is in none of the picture formats."""


def decode_photograph(content: bytes, shrink: float = 1.0) -> Image.Image:
    """The photograph, upright and in sRGB. With ``shrink`` below 1, a JPEG may come smaller, down to that scale."""
    with opened(content) as picture:
        return to_srgb(upright(picture, shrink))


@contextmanager
def opened(content: bytes) -> Iterator[Image.Image]:
    """A picture, told by its content and not yet decoded. Decoding faults in the block become clear errors."""
    try:
        picture = _open(content)
        picture.info["icc_profile"] = _declared_profile(picture, content)
        yield picture
    except MelanalysisError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large() from error
    except UnidentifiedImageError as error:
        raise NotAPictureError("It is damaged, or is not a JPEG, PNG, TIFF, BMP, WebP, HEIC or DICOM file.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise MelanalysisError("The picture is damaged or cut short. Copy it again from the original.") from error


def _open(content: bytes) -> Image.Image:
    if content[128:132] == b"DICM":
        return dicom_picture(content)
    if "HEIF" not in FORMATS and content[4:11] in (b"ftyphei", b"ftypmif"):
        raise MelanalysisError("HEIC cannot be read on this computer, for which pi-heif is not built. Export a JPEG.")
    picture = Image.open(io.BytesIO(content), formats=FORMATS)
    check_size(*picture.size)
    if picture.format != "TIFF":
        return picture
    tags = picture.getexif()
    # The first picture in a camera's raw file is a preview, and the photograph lies beneath it.
    is_preview = tags.get(ExifTags.Base.NewSubfileType) == 1 and ExifTags.Base.SubIFDs in tags
    if is_preview or content[8:10] == b"CR" or any(tag in tags for tag in _RAW_TAGS):
        raise MelanalysisError("It is a camera's raw file, such as DNG. Develop it, and export a JPEG or TIFF.")
    deep = np.max(tags.get(ExifTags.Base.BitsPerSample, 8)) == 16 and picture.mode in ("RGB", "RGBA")
    if deep and (tags.get(ExifTags.Base.PlanarConfiguration) == 2 or ExifTags.Base.MaxSampleValue in tags):
        return _deep_tiff(picture, content)
    return picture


def _deep_tiff(picture: Image.Image, content: bytes) -> Image.Image:
    """Pillow scrambles 16 bits that are stored plane by plane, and does not know when only 12 of them are used."""
    tags = picture.getexif()
    top = np.max(tags.get(ExifTags.Base.MaxSampleValue, 65535))
    planar = tags.get(ExifTags.Base.PlanarConfiguration) == 2
    if top == 65535 and not planar:
        return picture
    import tifffile  # slow to import, and rarely needed

    try:
        levels = tifffile.imread(io.BytesIO(content), key=0)
    except (KeyError, ValueError, ImportError) as error:
        raise MelanalysisError("This kind of 16-bit TIFF is read only uncompressed or with ZIP. Save it so.") from error
    levels = np.moveaxis(levels, 0, -1) if planar else levels
    shallow = Image.fromarray(np.rint(levels * np.float32(255 / max(top, levels.max()))).astype(np.uint8))
    turn = TURNS.get(tags.get(ExifTags.Base.Orientation, 1))
    shallow = shallow if turn is None else shallow.transpose(turn)
    shallow.info["icc_profile"] = picture.info.get("icc_profile")
    return shallow


def orientation(picture: Image.Image) -> int:
    """The turn still to be made. Pillow's TIFF reader makes its own, as libheif does, which then resets the tag."""
    return 1 if picture.format == "TIFF" else picture.getexif().get(ExifTags.Base.Orientation, 1)


def stored_orientation(content: bytes) -> int:
    """The EXIF orientation between the file's rows of pixels and the upright picture, a TIFF's included."""
    if content[:2] in (b"II", b"MM") and content[128:132] != b"DICM":
        return Image.open(io.BytesIO(content), formats=["TIFF"]).getexif().get(ExifTags.Base.Orientation, 1)
    with opened(content) as picture:
        return orientation(picture)


def upright_size(picture: Image.Image) -> tuple[int, int]:
    return (picture.height, picture.width) if orientation(picture) in QUARTER_TURNS else picture.size


def upright(picture: Image.Image, shrink: float = 1.0) -> Image.Image:
    turn = TURNS.get(orientation(picture))
    if shrink < 1:
        picture.draft(None, (max(1, int(picture.width * shrink)), max(1, int(picture.height * shrink))))
    picture.load()
    return picture if turn is None else picture.transpose(turn)


def to_srgb(picture: Image.Image) -> Image.Image:
    """Apply the embedded colour profile. Wholly transparent pixels turn white, which is never taken for skin."""
    profile = picture.info.get("icc_profile")
    hidden = None
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        hidden = picture.getchannel("A").point(lambda alpha: 255 * (alpha == 0))
    if picture.mode not in ("RGB", "CMYK"):
        picture = picture.convert("RGB")
    if profile and (transform := _transform(profile, picture.mode)):
        picture = transform.apply(picture)
    elif picture.mode == "CMYK":
        picture = picture.convert("RGB")
    if hidden:
        picture.paste("white", mask=hidden)
    if picture.format:  # still the file's own object, which remembers its EXIF
        picture = picture.copy()
    picture.info = {}
    return picture


def _declared_profile(picture: Image.Image, content: bytes) -> bytes | None:
    """None for sRGB. The order is that of PNG's chunks: cICP, iCCP, sRGB, and last cHRM with gAMA."""
    info = picture.info
    if code_points := _code_points(picture, content):
        coded = colour_spaces.coded_profile(*code_points)
        if colour_spaces.knows_primaries(code_points[0]):
            return coded
    if info.get("icc_profile"):
        return info["icc_profile"]
    if picture.format == "PNG" and picture.mode in ("RGB", "RGBA", "P") and "srgb" not in info:
        return colour_spaces.described_profile(info.get("chromaticity", ()), info.get("gamma", 0))
    return _exif_profile(picture)


def _code_points(picture: Image.Image, content: bytes) -> tuple[int, int] | None:
    """The primaries and the curve by their numbers in ITU-T H.273: from a HEIC's nclx box, or a PNG's cICP chunk."""
    if (nclx := picture.info.get("nclx_profile")) and not picture.info.get("icc_profile"):
        return nclx["color_primaries"], nclx["transfer_characteristics"]
    if picture.format == "PNG" and (start := content.find(b"\0\0\0\4cICP", 0, content.find(b"IDAT"))) > 0:
        return content[start + 8], content[start + 9]
    return None


def _exif_profile(picture: Image.Image) -> bytes | None:
    """Cameras name Adobe RGB without embedding it."""
    if picture.format in ("JPEG", "MPO"):
        exif = picture.getexif()
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        uncalibrated = tags.get(ExifTags.Base.ColorSpace) == 0xFFFF and ExifTags.IFD.Interop in tags
        if uncalibrated and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
            return colour_spaces.named_profile("ADOBERGB")
    return None


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if source.profile.xcolor_space.strip() != mode:
            return None
        # Without its one-pixel cache, a transform can be shared between threads.
        intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB", intent, flags)
    except (OSError, ImageCms.PyCMSError) as error:
        raise colour_spaces.damaged_profile() from error


def encode(picture: Image.Image, kind: str = "JPEG", quality: int = 88, **options: int) -> bytes:
    """A picture that we drew, as a file."""
    buffer = io.BytesIO()
    picture.save(buffer, kind, quality=quality, **options)
    return buffer.getvalue()
