#!/usr/bin/env python3
"""Rewrites build/start-up.txt, the functions that short runs of the release binary call. It needs valgrind."""
import re
import subprocess
from pathlib import Path

from harness import CACHE, GATEWALK, HERE, stored
from inputs import Maker, field, heist, sokoban, vault

HEADER = "# The functions that short runs call, for the linker to lay together. benches/start_up.py writes this.\n"

RUNS: list[tuple[str | Path, Maker]] = [
    ("vault", vault(18, 40)),
    ("heist", heist("mixed", 100, 100)),
    (HERE / "rulesets" / "sokoban.rules", sokoban),
    ("wall-breaker", field("50 50 2", 50, b"0001", b"00")),
]


def functions_called(rules: str | Path, source: Path) -> list[str]:
    profile = CACHE / "callgrind.out"
    tracer = ["valgrind", "-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
    with source.open("rb") as stdin:
        subprocess.run([*tracer, GATEWALK, "run", "--rules", rules], stdin=stdin, stdout=subprocess.DEVNULL, check=True)
    return sorted(re.findall(r"^fn=(_[ZR][^'\n]+)", profile.read_text(), re.MULTILINE))


def main() -> None:
    sources = [(rules, stored(f"start-up-{index}", make, 1)) for index, (rules, make) in enumerate(RUNS)]
    names = dict.fromkeys(name for rules, source in sources for name in functions_called(rules, source))
    (HERE.parent / "build" / "start-up.txt").write_text(HEADER + "".join(f"{name}\n" for name in names))


if __name__ == "__main__":
    main()
