"""What a task found, item by item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from wordbench.core.errors import PluginError


@dataclass(frozen=True)
class Outcomes:
    """One row per item, known or not, in the same order for every embedding.

    An item that is not covered still has finite values: those it earns under `--oov count`.
    """

    covered: np.ndarray
    """Whether the embedding knew the item."""
    columns: Mapping[str, np.ndarray]
    """Numbers that the embedding gave, stored in the record. "merit", from 0 to 1, says how well the item went."""
    gold: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Numbers from the data set. Metrics read them like columns, and records leave them out."""
    labels: Sequence[str] | None = None
    """Each item as a reader would know it."""
    units: np.ndarray | None = None
    """The independent unit that each item belongs to, numbered from 0; two columns if it joins two. Default: itself."""
    sections: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Masks of the items that are also scored on their own."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "covered", np.asarray(self.covered, bool))
        if self.covered.ndim != 1:
            raise PluginError(f"covered has shape {self.covered.shape}: give one value for each item")
        if self.labels is not None and len(self.labels) != len(self):
            raise PluginError(f"there are {len(self.labels)} labels for {len(self)} items: give one for each")
        if self.units is not None:
            object.__setattr__(self, "units", units := np.asarray(self.units))
            if units.shape not in ((len(self),), (len(self), 1), (len(self), 2)):
                raise PluginError(f"units has shape {units.shape}: give one or two units for each item")
        for name in ("columns", "gold", "sections"):
            arrays = {key: np.asarray(values) for key, values in getattr(self, name).items()}
            object.__setattr__(self, name, arrays)
            for key, values in arrays.items():
                if values.shape != self.covered.shape:
                    raise PluginError(f"{name}[{key!r}] has shape {values.shape}: give one value for each item")
                if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
                    raise PluginError(f"{name}[{key!r}] holds text, NaN or infinity: give finite numbers")

    def __len__(self) -> int:
        return len(self.covered)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name] if name in self.columns else self.gold[name]

    def unit_numbers(self) -> np.ndarray:
        """Items × (1 or 2): the units, numbered from 0 without gaps."""
        if self.units is None:
            return np.arange(len(self))[:, None]
        return np.unique(self.units, return_inverse=True)[1].reshape(len(self), -1)

    def take(self, rows: np.ndarray) -> "Outcomes":
        """The numbers of some rows, which may repeat."""
        columns, gold, sections = (
            {key: values[rows] for key, values in part.items()} for part in (self.columns, self.gold, self.sections)
        )
        units = None if self.units is None else self.units[rows]
        return Outcomes(self.covered[rows], columns, gold, units=units, sections=sections)
