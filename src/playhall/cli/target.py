"""A command's TARGET: the file, folder or module that holds the games."""

import hashlib
import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from playhall.cli.failure import Failure
from playhall.engine.bugs import describe
from playhall.engine.rules import Rules
from playhall.game import Game

if TYPE_CHECKING:
    from playhall.app import Playhall

BUILT_IN = "playhall.games"
_ENTRIES = ("game.py", "app.py", "__init__.py")


def load_games(target: str | None) -> list[type[Game]]:
    """The games of `target`, or the built-in ones. Raises a Failure that says what is wrong."""
    found = load(target)
    return found if isinstance(found, list) else found.games


def load(target: str | None) -> "Playhall | list[type[Game]]":
    """The target's `Playhall` object, or else its `GAMES`, or else each game that it names."""
    target = (target or BUILT_IN).strip()
    try:
        module = load_module(target)
        found = _playhall(module) or list(getattr(module, "GAMES", None) or _games(module))
        games = found if isinstance(found, list) else found.games
        names = [Rules(game).name for game in games]
    except Failure:
        raise
    except SyntaxError as error:
        where = f" ({error.filename}, line {error.lineno})" if error.filename else ""
        raise Failure(f"Cannot load {target}: SyntaxError: {error.msg}{where}") from error
    except Exception as error:
        raise Failure(f"Cannot load {target}: {describe(error)}") from error
    if not names:
        raise Failure(f"There is no game in {target}: write a subclass of Game with a `name`.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise Failure(f"Two games in {target} have the name {twice[0]!r}.")
    return found


def load_module(target: str) -> ModuleType:
    path = Path(target).expanduser().absolute()
    if path.is_dir():
        entries = [path / name for name in _ENTRIES if (path / name).is_file()]
        if not entries:
            raise Failure(f"There is no game.py in the folder {path.resolve()}.")
        return _run(entries[0])
    if path.is_file():
        return _run(path)
    if target.endswith(".py") or not all(part.isidentifier() for part in target.split(".")):
        raise Failure(f"There is no file or folder {target}.")
    _search(os.getcwd())
    try:
        return import_module(target)
    except ModuleNotFoundError as error:
        if f"{target}.".startswith(f"{error.name}."):
            raise Failure(f"There is no file, folder or module {target}.") from None
        raise


def _run(file: Path) -> ModuleType:
    """Runs the file afresh from its source, where it can import what lies beside it."""
    file = file.resolve()
    root = file.parent
    package: list[str] = []
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        package.insert(0, root.name)
        root = root.parent
    _search(str(root))
    if file.stem == "__init__" and package:
        return import_module(".".join(package))
    name = ".".join([*package, file.stem])
    holder = sys.modules.get(name)
    if name in sys.stdlib_module_names or (holder and vars(holder).get("__file__") != str(file)):
        name += "_" + hashlib.sha256(bytes(file)).hexdigest()[:8]
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(file), ".".join(package)
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def _search(folder: str) -> None:
    # Last, so that an author's queue.py or random.py does not replace the one that we import.
    if folder not in sys.path:
        sys.path.append(folder)


def _playhall(module: ModuleType) -> "Playhall | None":
    if "playhall.app" not in sys.modules:
        return None  # And commands that need no server are spared importing one.
    from playhall.app import Playhall

    return next((value for value in vars(module).values() if isinstance(value, Playhall)), None)


def _games(module: ModuleType) -> list[type[Game]]:
    """A game that is imported only to be extended is left out."""
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    games = dict.fromkeys(c for c in classes if issubclass(c, Game) and c is not Game)
    bases = {base for game in games for base in game.__mro__[1:]}
    return [
        game
        for game in games
        if game not in bases or (game.__module__ == module.__name__ and hasattr(game, "name"))
    ]
