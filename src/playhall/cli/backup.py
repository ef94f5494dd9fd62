"""`playhall backup`: a store, as it is at one moment, in a SQLite file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from playhall.cli.failure import Failure
from playhall.cli.stores import add_store, database, store_url
from playhall.store import transfer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="The file to make.")
    add_store(parser)


def run(arguments: Namespace) -> None:
    file: Path = arguments.file.expanduser()
    try:
        if file.exists():
            raise Failure(f"{file} exists already.")
        # The file gets its name only once it is whole.
        with TemporaryDirectory(prefix=".playhall-", dir=file.parent) as folder:
            draft = Path(folder, file.name)
            with (
                database(store_url(arguments)) as source,
                database(f"sqlite:///{draft}") as target,
            ):
                copied = transfer.copy(source, target)
            if Path(f"{draft}-wal").exists():  # SQLite could not move it all into the one file.
                raise Failure(f"{file} cannot be written: the disk is full.")
            draft.rename(file)
    except OSError as error:
        raise Failure(f"{file} cannot be written: {error.strerror}.") from None
    print(f"Saved {copied['players']:,} players and {copied['rooms']:,} live rooms in {file}.")
