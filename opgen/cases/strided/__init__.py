"""Valid calls of a formula with views, of any size. Nothing here imports NumPy."""

from opgen.cases.strided.drawer import CallDrawer, Drawn
from opgen.cases.strided.family import Family
from opgen.cases.strided.survey import family_of

__all__ = ["CallDrawer", "Drawn", "Family", "family_of"]
