#!/usr/bin/env python3
"""Rewrites build/start-up.txt, the functions that short runs of the release binary call. It needs valgrind."""
import re
import subprocess
from pathlib import Path

from harness import CACHE, GATEWALK, HERE, stored
from inputs import Maker, field, heist, sokoban, vault

HEADER = "# The functions that short runs call, and the files of the C library, for the linker to lay together.\n# benches/start_up.py writes this.\n"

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
    return sorted(re.findall(r"^fn=([^'\n]+)", profile.read_text(), re.MULTILINE))


def files_of_the_c_library() -> dict[str, str]:
    """By function. Where there is a file for each processor, a pattern stands for them all."""
    archive = subprocess.check_output(["gcc", "-print-file-name=libc.a"], text=True).strip()
    symbols = subprocess.check_output(["nm", "--print-file-name", "--quiet", archive], text=True)
    found = re.findall(r":([^:]+\.o):\w+ [TWi] (\S+)$", symbols, re.MULTILINE | re.IGNORECASE)
    return {function: re.sub(r"-(avx|sse|evex).*", "-*.o", file) for file, function in found}


def main() -> None:
    sources = [(rules, stored(f"start-up-{index}", make, 1)) for index, (rules, make) in enumerate(RUNS)]
    called = [name for rules, source in sources for name in functions_called(rules, source)]
    files = files_of_the_c_library()
    names = dict.fromkeys([*(files[name] for name in called if name in files), *(name for name in called if re.match("_[ZR]|main$", name))])
    (HERE.parent / "build" / "start-up.txt").write_text(HEADER + "".join(f"{name}\n" for name in names))


if __name__ == "__main__":
    main()
