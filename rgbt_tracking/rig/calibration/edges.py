"""What colour and thermal pictures share: which way their edges run."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.rig.calibration.fit import scale_of
from rgbt_tracking.rig.geometry.mapping import Matrix, scaling, warped
from rgbt_tracking.rig.pair import Image, Size, size_of

Edges = NDArray[np.complex64]


def edges_of(images: Sequence[Image], matrix: Matrix, size: Size) -> Edges:
    """The edges of each 8-bit image once `matrix` has laid it on a canvas; zero outside it.

    An edge is a complex number at twice its gradient's angle, so dark-to-light equals
    light-to-dark. Its length is relative to the edges around it, so contrast doesn't matter.
    """
    source = size_of(images[0])
    zoom = min(1.0, scale_of(matrix))
    shrunk = max(1, round(source[0] * zoom)), max(1, round(source[1] * zoom))
    matrix = matrix @ scaling(shrunk, source)
    inside = warped(np.ones(shrunk[::-1], np.uint8), matrix, size, flags=cv2.INTER_NEAREST)
    inside = cv2.erode(inside, np.ones((5, 5), np.uint8), borderValue=[0]).astype(np.float32)
    edges = np.empty((len(images), size[1], size[0]), np.complex64)
    for layer, small in zip(edges, shrunk_to(images, shrunk)):
        laid = warped(small.astype(np.float32), matrix, size, borderMode=cv2.BORDER_REPLICATE)
        laid = cv2.GaussianBlur(laid, (3, 3), 0.6)
        x, y = cv2.Sobel(laid, cv2.CV_32F, 1, 0), cv2.Sobel(laid, cv2.CV_32F, 0, 1)
        energy = x * x + y * y
        weight = inside / (energy + cv2.blur(energy, (9, 9)) + 16)
        doubled = cv2.merge([(x * x - y * y) * weight, 2 * x * y * weight])
        # Without their local mean, a street of horizontal lines doesn't match every other one.
        doubled -= cv2.blur(doubled, (9, 9))
        layer[:] = doubled.view(np.complex64)[..., 0] * inside
    return edges


def shrunk_to(images: Sequence[Image], size: Size) -> list[Image]:
    return [cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in images]


def spectra_of(edges: Edges, size: Size) -> Edges:
    from scipy import fft

    return np.asarray(fft.fft2(edges, size[::-1]))


def correlation(first: Edges, second: Edges) -> NDArray[np.float32]:
    """From two spectra: [y, x] is how alike all layers are once `second` is moved by (x, y)."""
    from scipy import fft

    return np.asarray(fft.ifft2((first * second.conj()).sum(axis=0)).real)
