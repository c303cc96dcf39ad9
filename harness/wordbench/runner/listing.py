"""What is installed. Only a plugin that is asked about by name is imported."""

from wordbench.core.errors import unknown_name
from wordbench.core.registry import EMBEDDERS, TASKS, installed, load_plugin
from wordbench.data.catalogue import data_sets, suites

Listing = tuple[list[str], list[tuple[str, ...]], list[str]]  # columns, rows, notes


def listing(name: str | None) -> Listing:
    if name is None:
        return ["type", "name", "about"], _everything(), ["`wordbench list NAME` shows a plugin's parameters."]
    if name in suites():
        return ["type", "name", "about"], [row for row in _everything() if row[1] in suites()[name]], []
    from wordbench.core.plugin import Plugin

    notes = []
    if data_set := data_sets().get(name):
        name, notes = data_set.kind, [f"{data_set.credit} Licence: {data_set.licence}."]
    if ".py:" not in name and name not in installed(EMBEDDERS) | installed(TASKS):
        raise unknown_name("name", name, [row[1] for row in _everything()])
    plugin = load_plugin(TASKS if name in installed(TASKS) else EMBEDDERS, name, (Plugin,))
    return ["parameter", "default", "meaning"], plugin.describe_parameters(), [plugin.summary(), *notes]


def _everything() -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for what, group in {"embedder": EMBEDDERS, "task": TASKS}.items():
        points = installed(group)
        origins = {dist: f"from {dist.name}" for dist in {point.dist for point in points.values()} if dist}
        rows += [(what, name, origins[point.dist] if point.dist else "") for name, point in points.items()]
    rows += [("suite", name, ", ".join(members)) for name, members in suites().items()]
    for name, data_set in data_sets().items():
        rows.append(("data set", name, f"{data_set.kind}, {data_set.language}, {data_set.items:,} items"))
    return rows
