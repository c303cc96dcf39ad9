"""The modules beside a Python file that it imports, found without running it."""

import ast
from collections.abc import Iterator
from pathlib import Path


def local_imports(file: Path) -> dict[str, Path]:
    """By module name, the files in and below `file`'s folder that it imports: directly or not, at the top or later."""
    found: dict[str, Path] = {}
    waiting = [file]
    while waiting:
        for parts in _imported(waiting.pop(), file.parent):
            for depth in range(1, len(parts) + 1):
                stem, name = file.parent.joinpath(*parts[:depth]), ".".join(parts[:depth])
                path = next(filter(Path.is_file, [stem / "__init__.py", stem.with_suffix(".py")]), file)
                if path != file and name not in found:
                    found[name] = path
                    waiting.append(path)
    return dict(sorted(found.items()))


def _imported(file: Path, root: Path) -> Iterator[list[str]]:
    """The dotted names that may be modules, in parts."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # importing it reports the error
        return
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name.split(".") for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                start = [*(file.relative_to(root).parts[:-level] if level else ()), *(module or "").split(".")]
                yield from ([*filter(None, start), alias.name] for alias in names)
            case ast.Call(
                func=ast.Attribute(attr="import_module") | ast.Name(id="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ) if all(map(str.isidentifier, name.split("."))):
                yield name.split(".")
