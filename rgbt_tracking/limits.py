"""The largest input that is accepted. Anything past it is refused before memory is spent on it."""

from rgbt_tracking.errors import InputError

MAX_FRAME_SIDE = 16_384
MAX_FRAME_PIXELS = 40_000_000  # 8K video has 33 million


def check_frame_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise InputError(f"the image is empty ({width}x{height})")
    if max(width, height) > MAX_FRAME_SIDE or width * height > MAX_FRAME_PIXELS:
        raise InputError(
            f"a {width}x{height} image is past the limit of {MAX_FRAME_SIDE} pixels a side "
            f"and {MAX_FRAME_PIXELS // 10**6} megapixels"
        )
