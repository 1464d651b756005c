"""How large a picture may be. It is checked before anything is decoded."""

from melanalysis.errors import MelanalysisError

MAX_PIXELS = 120_000_000


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise too_large()


def too_large() -> MelanalysisError:
    return MelanalysisError(
        f"The picture has more than the limit of {MAX_PIXELS // 10**6} megapixels. Crop or shrink it."
    )
