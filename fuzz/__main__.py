"""`python -m fuzz TARGET --seconds N`. Other options go to libFuzzer."""

import argparse
import gc
import importlib
import sys
import tempfile
from pathlib import Path
from types import FunctionType

from fuzz import TARGETS


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzz", allow_abbrev=False)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "playhall-fuzz"),
        help="keeps the corpus and the failing inputs (default: %(default)s)",
    )
    parser.add_argument(
        "--replay", type=Path, nargs="*", help="runs these inputs, or the seeds, without atheris"
    )
    options, others = parser.parse_known_args()
    target = importlib.import_module(f"fuzz.{options.target}")
    if options.replay is not None:
        for data in [path.read_bytes() for path in options.replay] or target.SEEDS:
            target.run(data)
        return
    try:
        import atheris
    except ImportError:
        sys.exit("Fuzzing needs atheris: see fuzz/README.md.")
    # atheris's import hook can choose only top-level packages, which is slow.
    for each in gc.get_objects():
        if type(each) is FunctionType and str(each.__module__).startswith(TARGETS[options.target]):
            atheris.instrument_func(each)

    corpus, words = options.folder / options.target, options.folder / f"{options.target}.dict"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (corpus / f"seed-{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in target.WORDS)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    flags = [f"-max_total_time={options.seconds}", f"-dict={words}", f"-artifact_prefix={corpus}-"]
    flags += ["-max_len=2048", "-timeout=60", "-print_final_stats=1"]

    def mutate(data, size, seed):
        return target.mutate(data, seed, atheris.Mutate)[:size]

    own = {"custom_mutator": mutate} if hasattr(target, "mutate") else {}
    atheris.Setup([sys.argv[0], *flags, *others, str(corpus)], target.run, **own)
    atheris.Fuzz()


main()
