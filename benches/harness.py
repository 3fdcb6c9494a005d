"""Builds the C++ programs, keeps generated inputs, and times whole processes."""
import hashlib
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent / "target" / "benches"
GATEWALK = os.environ.get("GATEWALK", str(HERE.parent / "target" / "release" / "gatewalk"))

Command = list[str | Path]


class Seeded(random.Random):
    """A random source that can tell a C++ generator its seed."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.number = seed


@dataclass
class Run:
    output: bytes
    wall: float
    processor: float


def built(name: str) -> Path:
    source = HERE / f"{name}.cpp"
    binary = CACHE / f"{source.stem}-{hashlib.sha1(source.read_bytes()).hexdigest()[:8]}"
    if not binary.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["g++", "-O3", "-march=native", "-std=c++17", source, "-o", binary], check=True)
    return binary


def stored(name: str, make: Callable[[Seeded], bytes], seed: int) -> Path:
    version = hashlib.sha1((HERE / "inputs.py").read_bytes()).hexdigest()[:8]
    path = CACHE / f"{name}-{seed}-{version}.in"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(make(Seeded(seed)))
    return path


def timed(command: Command, source: Path) -> Run:
    with source.open("rb") as stdin, tempfile.TemporaryFile() as stdout:
        began = time.perf_counter()
        # It is kept until the wait is over, since to drop it would reap a child that has already ended.
        child = subprocess.Popen(command, stdin=stdin, stdout=stdout)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        if status:
            sys.exit(f"{command[0]} failed on {source}")
        stdout.seek(0)
        return Run(stdout.read(), wall, usage.ru_utime + usage.ru_stime)


def peak_mib(command: Command, source: Path) -> float:
    """Measured from a small parent, since a child's peak starts at its parent's size."""
    with source.open("rb") as stdin:
        return int(subprocess.check_output([built("peak"), *command], stdin=stdin)) / 1024
