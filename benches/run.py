#!/usr/bin/env python3
"""Benchmarks the release binary, and prints the tables of docs/performance.md.

race     against single-purpose C++ solvers, which must print the same answers, on five seeds
narrow   the same for the mixed heists, with vectors of 128 bits
renamed  the heist against copies of it with other names and glyphs
bounds   each published puzzle on a hard input at its published bounds
explain  `gatewalk explain` on a large heist
scaling  ten times the cells, for rulesets with no inventory
"""
import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import CACHE, GATEWALK, HERE, Command, Run, built, peak_mib, stored, timed
from inputs import (
    LETTERS,
    Maker,
    as_json,
    dungeon,
    field,
    fires,
    heights,
    heist,
    hills,
    rations,
    repeated,
    sokoban,
    teleporters,
    tomatoes,
    vault,
    vault_robots,
)

RACE_SEEDS = 5

Workload = tuple[str, str, Maker]

RACE: list[Workload] = [
    ("100 mixed cases of 100x100", "heist", heist("mixed", 100, 100)),
    ("5,000 mixed cases", "heist", heist("mixed", 5000, 100)),
    *((f"2,000 of {kind}", "heist", heist(kind, 2000, 100)) for kind in ("rooms", "caves", "maze", "dense", "snake")),
    ("a cave of 8000x8000", "heist", heist("caves", 1, 8000)),
    ("a maze of 8000x8000", "heist", heist("maze", 1, 8000)),
    ("2000x2000, 10 breaks", "wall-breaker", field("2000 2000 10", 2000, b"0001", b"00")),
    ("3000x3000", "teleporters", teleporters(3000)),
    ("300 cases of 125x125", "cave-toll", repeated(field("125", 125, b"0123456789", gap=b" "), 300, b"0\n")),
    ("81x81 with loops, 18 keys", "vault", vault(18, 40)),
    ("81x81 with loops, 26 keys", "vault", vault(26, 40)),
    ("3000x3000, 20 sources", "spread", tomatoes(3000)),
    ("6000x6000", "regions", field("6000 6000", 6000, b"...##")),
    ("100x100, from every cell", "farthest", field("100 100", 100, b"LLLW")),
    ("30 cases of 1000x1000", "fire", fires(30, 1000)),
    ("1500x1500 heights, as JSON", "effort", heights(1500)),
    ("2000x2000, a billion steps", "counters", rations(2000)),
    ("700x700", "crucible", field("", 700, b"123456789")),
    ("8x7, 5 boxes", "sokoban", sokoban),
]

BOUNDS: list[Workload] = [
    ("30x30, 6 keys", "all-keys", as_json(field("", 30, b"....#", b"@.", b"abcdefABCDEF"))),
    ("300x300, 18 candies", "candy-run", field("300 300 1100", 300, b"....#", b"SG", b"o" * 18)),
    ("300x300, 30 candies", "candy-run", field("300 300 1100", 300, b"....#", b"SG", b"o" * 30)),
    ("100 cases of 125x125", "cave-toll", repeated(field("125", 125, b"0123456789", gap=b" "), 100)),
    ("100 cases of 20x20, 10 dirty", "cleaning-robot", repeated(field("20 20", 20, b".......x", b"o*", b"*" * 9), 100)),
    ("100 cases of 19x19", "every-key", repeated(field("19 19", 19, b"....X", b"SG", b"abcdeABCDE" * 5), 100)),
    ("100x100", "fewest-walls", field("100 100", 100, b"011", b"00")),
    ("50x50", "getting-gold", field("50 50", 50, b"." * 20 + b"G" * 10 + b"T#", b"PG")),
    ("100 cases of 100x100", "heist", heist("mixed", 100, 100)),
    ("200x200", "hill-climb", hills(200)),
    ("100x100", "ice-slide", as_json(field("", 100, b"00001", b"00"), "[0, 0]\n[99, 99]\n")),
    ("20 cases of 100x100", "key-task", repeated(field("100 100", 100, b"." * 12 + b"##BYRG", b"*X", b"byrg" * 5), 20)),
    ("200x200, 30 hops", "knight-hops", field("30\n200 200", 200, b"0001", b"00", gap=b" ")),
    ("1000x1000", "labyrinth", field("1000 1000", 1000, b"..#", b"AB")),
    ("50x50", "moon-maze", field("50 50", 50, b"." * 14 + b"##ABCDEF", b"01", b"abcdef" * 4)),
    ("10 cases of 100x100, 9 keys, 5 snakes", "ordered-keys", repeated(field("100 9", 100, b"....#", b"KT", b"123456789" * 20 + b"S" * 5), 10)),
    ("2000x2000", "teleporters", teleporters(2000)),
    ("2000x2000, all one letter", "teleporters", field("2000 2000", 2000, b"a", b"SG")),
    ("20 cases of 20x20, 10 keys", "timed-escape", repeated(field("20 20 1000", 20, b"." * 20 + b"**ABCDEFGHIJ", b"@^", LETTERS[:10] * 2), 20)),
    ("500x500", "toggle-maze", field("500 500", 500, b"..#ox?", b"SG")),
    ("10 cases of 1000x1000", "treasure-hunt", repeated(field("1000", 1000, b"." * 40 + b"#" * 10 + b"123456789KTT", b"ST"), 10)),
    ("81x81, 26 keys", "vault", vault(26, 4)),
    ("82x82, 26 keys", "vault-robots", vault_robots),
    ("1000x1000, 10 breaks", "wall-breaker", field("1000 1000 10", 1000, b"001", b"00")),
    ("1000x1000", "wizard", field("1000 1000\n1 1\n1000 1000", 1000, b".##", b"..")),
    ("60x60 of rooms, 20 keys, 20 doors", "small-keys", dungeon(60, 8, 20)),
]

SCALING: dict[str, Callable[[int], Maker]] = {
    "labyrinth": lambda side: field(f"{side} {side}", side, b"..#", b"AB"),
    "fewest-walls": lambda side: field(f"{side} {side}", side, b"011", b"00"),
    "teleporters": teleporters,
    "wizard": lambda side: field(f"{side} {side}\n1 1\n{side} {side}", side, b".##", b".."),
}


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def input_of(workload: Workload, seed: int) -> Path:
    label, ruleset, make = workload
    return stored(ruleset + "-" + "".join(filter(str.isalnum, label)), make, seed)


def gatewalk(rules: str | Path) -> Command:
    return [GATEWALK, "run", "--rules", rules]


def side_by_side(first: tuple[Command, Path], second: tuple[Command, Path], runs: int) -> list[tuple[Run, Run]]:
    """Runs the two in turn. The first pair only warms the caches."""
    return [(timed(*first), timed(*second)) for _ in range(runs + 1)][1:]


def ratios(pairs: list[tuple[Run, Run]]) -> tuple[float, float]:
    return median(a.wall / b.wall for a, b in pairs), median(a.processor / b.processor for a, b in pairs)


def same_answers(pairs: list[tuple[Run, Run]], source: Path) -> list[tuple[Run, Run]]:
    if any(a.output != b.output for a, b in pairs):
        sys.exit(f"the answers differ on {source}")
    return pairs


def rules_of(name: str) -> str | Path:
    own = HERE / "rulesets" / f"{name}.rules"
    return own if own.exists() else name


def race(seed: int, runs: int) -> None:
    race_on(RACE, seed, runs)


def narrow(seed: int, runs: int) -> None:
    os.environ["GATEWALK_VECTOR_BITS"] = "128"
    race_on(RACE[1:2], seed, runs)
    del os.environ["GATEWALK_VECTOR_BITS"]


def race_on(workloads: list[Workload], seed: int, runs: int) -> None:
    heading("ruleset", "input", "ms", "speed-up", "worst seed", "in processor time", "MiB")
    for workload in workloads:
        label, ruleset, _ = workload
        baseline: Command = [built(f"baselines/{ruleset}")]
        command, sources = gatewalk(rules_of(ruleset)), [input_of(workload, seed + more) for more in range(RACE_SEEDS)]
        by_seed = [same_answers(side_by_side((baseline, source), (command, source), runs), source) for source in sources]
        walls, processors = zip(*map(ratios, by_seed))
        time = median(ours.wall for pairs in by_seed for _, ours in pairs)
        memory = max(peak_mib(command, source) for source in sources)
        row(ruleset, label, f"{time * 1e3:.0f}", median(walls), min(walls), median(processors), f"{memory:.0f}")


def renamed(seed: int, runs: int) -> None:
    heading("glyphs of the copy", "its speed, as a share of the heist's", "in processor time")
    source = input_of(RACE[1], seed)
    original = subprocess.check_output([GATEWALK, "rules", "heist"], text=True).split("\ntest ")[0]
    letters = LETTERS.decode()
    swapped = str.maketrans(".*$" + letters + letters.upper(), "_#%" + letters.upper() + letters)
    cyrillic = str.maketrans(letters + letters.upper(), "".join(chr(first + place) for first in (0x430, 0x410) for place in range(26)))
    for label, glyphs in (("other ASCII", swapped), ("Cyrillic keys and doors", cyrillic)):
        parts = original.replace("heist", "copy").replace("document", "gem").replace("key", "pass").split("'")
        rules = CACHE / "copy.rules"
        rules.write_text("'".join(part.translate(glyphs) if number % 2 else part for number, part in enumerate(parts)))
        copy = CACHE / "copy.in"
        copy.write_text(source.read_text().translate(glyphs), encoding="utf-8")
        row(label, *ratios(same_answers(side_by_side((gatewalk("heist"), source), (gatewalk(rules), copy), runs), copy)))


def bounds(seed: int, runs: int) -> None:
    heading("ruleset", "input", "slowest of three inputs, ms", "MiB")
    for workload in BOUNDS:
        command, sources = gatewalk(workload[1]), [input_of(workload, seed + more) for more in range(3)]
        time = max(median(timed(command, source).wall for _ in range(runs)) for source in sources)
        row(workload[1], workload[0], f"{time * 1e3:.0f}", f"{max(peak_mib(command, source) for source in sources):.0f}")


def explain(seed: int, runs: int) -> None:
    heading("1000x1000 heist of", "ms", "lines")
    for kind in ("rooms", "caves", "maze", "dense", "snake"):
        source = input_of((f"one of {kind}", "heist", heist(kind, 1, 1000)), seed)
        results = [timed([GATEWALK, "explain"], source) for _ in range(runs)]
        row(kind, f"{median(run.wall for run in results) * 1e3:.0f}", results[0].output.count(b"\n"))


def scaling(seed: int, runs: int) -> None:
    heading("ruleset", "times the time", "times the memory")
    for ruleset, maker in SCALING.items():
        large, small = ((gatewalk(ruleset), input_of((f"side {side}", ruleset, maker(side)), seed)) for side in (6325, 2000))
        row(ruleset, ratios(side_by_side(large, small, runs))[0], f"{peak_mib(*large) / peak_mib(*small):.1f}")


def main() -> None:
    parts = {part.__name__: part for part in (race, narrow, renamed, bounds, explain, scaling)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=[*parts, "all"], nargs="?", default="all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    for name in parts if arguments.part == "all" else [arguments.part]:
        parts[name](arguments.seed, arguments.runs)


main()
