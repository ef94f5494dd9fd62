"""`playhall new`: a folder with a working game, its page and its tests."""

import keyword
import re
import shlex
import unicodedata
from argparse import ArgumentParser, Namespace
from pathlib import Path

from playhall.cli.failure import Failure

_TEMPLATES = Path(__file__).with_name("templates")
_IGNORED = "playhall.db*\n__pycache__/\n"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="The folder to make. It names the game.")
    parser.add_argument("--realtime", action="store_true", help="A game that ticks, not of turns.")


def run(arguments: Namespace) -> None:
    folder = Path(arguments.name.strip()).expanduser()
    templates = _TEMPLATES / ("realtime" if arguments.realtime else "turns")
    texts = {file.stem: file.read_text(encoding="utf-8") for file in templates.glob("*.tmpl")}
    words = _words(folder.resolve().name if arguments.name.strip() else "")
    kind = "".join(map(str.capitalize, words))
    if keyword.iskeyword(kind) or re.search(
        rf"\b{kind}\b", texts["game.py"] + texts["test_game.py"]
    ):
        kind = f"My{kind}"
    try:
        if taken := [name for name in sorted(texts) if (folder / name).exists()]:
            raise Failure(f"{folder / taken[0]} exists already. Choose another name.")
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            filled = text.replace("@NAME@", "-".join(words)).replace("@CLASS@", kind)
            (folder / name).write_text(filled, encoding="utf-8")
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text(_IGNORED, encoding="utf-8")
    except OSError as error:
        raise Failure(f"Cannot make the folder {folder}: {error.strerror}.") from None
    print(
        f"Made {folder}: the rules are in game.py, and the page in page.js.\n\n"
        f"  cd {shlex.quote(str(folder))}\n"
        "  playhall dev      # play every seat, and edit as you go\n"
        "  playhall check    # look for bugs\n"
        "  pytest            # run test_game.py"
    )


def _words(name: str) -> list[str]:
    """`Café Wars` and `CafeWars` are both the game cafe-wars."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())
    if not words or not words[0][0].isalpha() or len("-".join(words)) > 40:
        raise Failure(
            f"A game's name starts with a letter from a to z, and has up to 40: {name!r}."
        )
    return words
