"""Follows a target with a colour and a thermal camera."""

from pkgutil import extend_path

# The generated msg/ and srv/ may live in an install space, away from this source folder.
__path__ = extend_path(__path__, __name__)
__version__ = "0.1.0"
