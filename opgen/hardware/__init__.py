"""Facts about the chips and their toolkit, shared by the generator and the CPU model."""

from opgen.hardware.chips import CHIPS, DEFAULT_FAMILY, FAMILIES, Chip, Family, find_chip
from opgen.hardware.dtypes import DTYPES, FORMATS, DType, find_dtype
from opgen.hardware.naming import snake_case

__all__ = [
    "CHIPS",
    "DEFAULT_FAMILY",
    "DTYPES",
    "FAMILIES",
    "FORMATS",
    "Chip",
    "DType",
    "Family",
    "find_chip",
    "find_dtype",
    "snake_case",
]
