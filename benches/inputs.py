"""Seeded inputs for the benchmarks. Each maker takes a random source and gives the bytes of one input file."""
import json
import subprocess
from collections.abc import Callable

from harness import Seeded, built

Grid = list[bytearray]
Maker = Callable[[Seeded], bytes]
LETTERS = b"abcdefghijklmnopqrstuvwxyz"


def text(grid: Grid, header: str = "", gap: bytes = b"") -> bytes:
    rows = (gap.join(bytes([cell]) for cell in row) if gap else row for row in grid)
    return (header + "\n" if header else "").encode() + b"\n".join(rows) + b"\n"


def noise(rng: Seeded, side: int, palette: bytes) -> Grid:
    table = bytes(palette[i * len(palette) // 256] for i in range(256))
    return [bytearray(rng.randbytes(side).translate(table)) for _ in range(side)]


def scatter(rng: Seeded, grid: Grid, glyphs: bytes) -> Grid:
    for glyph in glyphs:
        while (row := rng.choice(grid))[column := rng.randrange(len(row))] != ord("."):
            pass
        row[column] = glyph
    return grid


def corners(grid: Grid, first: bytes, last: bytes, floor: bytes = b".") -> Grid:
    """Puts two glyphs in opposite corners, each in a clearing."""
    for row in range(3):
        grid[row][:3] = grid[-1 - row][-3:] = floor * 3
    grid[0][:1], grid[-1][-1:] = first, last
    return grid


def field(header: str, side: int, palette: bytes, ends: bytes = b"", extras: bytes = b"", gap: bytes = b"") -> Maker:
    """Noise, with `ends` in opposite corners and `extras` anywhere."""
    def make(rng: Seeded) -> bytes:
        grid = noise(rng, side, palette)
        return text(scatter(rng, corners(grid, ends[:1], ends[1:], palette[:1]) if ends else grid, extras), header, gap)
    return make


def repeated(make: Maker, cases: int, ending: bytes = b"") -> Maker:
    return lambda rng: b"".join(make(rng) for _ in range(cases)) + ending


def heist(kind: str, cases: int, side: int) -> Maker:
    return lambda rng: subprocess.check_output([built("gen"), kind, *map(str, (cases, side, side, rng.number))])


def teleporters(side: int) -> Maker:
    """Pads in the upper half only, so that the goal is still a long walk."""
    def make(rng: Seeded) -> bytes:
        grid = noise(rng, side, b"....#")
        for _ in range(side * side // 450):
            grid[rng.randrange(side // 2)][rng.randrange(side)] = rng.choice(LETTERS)
        return text(corners(grid, b"S", b"G"), f"{side} {side}")
    return make


def maze(rng: Seeded, side: int, start: tuple[int, int]) -> tuple[Grid, list[tuple[int, int]]]:
    """A maze with no loops, and its cells in the order that they were carved."""
    grid, path, carved = [bytearray(b"#" * side) for _ in range(side)], [start], []
    grid[start[0]][start[1]] = ord("@")
    while path:
        y, x = path[-1]
        ways = [(y + dy, x + dx) for dy, dx in ((0, 2), (2, 0), (0, -2), (-2, 0))
                if 0 < y + dy < side and 0 < x + dx < side and grid[y + dy][x + dx] == ord("#")]
        if not ways:
            path.pop()
            continue
        ny, nx = rng.choice(ways)
        grid[ny][nx] = grid[(y + ny) // 2][(x + nx) // 2] = ord(".")
        path.append((ny, nx))
        carved.append((ny, nx))
    return grid, carved


def locked_maze(rng: Seeded, side: int, keys: int, loops: int) -> Grid:
    """Each key is carved before its door, so all can be had."""
    grid, carved = maze(rng, side, (side // 2 | 1, side // 2 | 1))
    picked = rng.sample(range(len(carved)), 2 * keys)
    for key, pair in zip(LETTERS, zip(picked[::2], picked[1::2])):
        for (y, x), glyph in zip((carved[index] for index in sorted(pair)), (key, key - 32)):
            grid[y][x] = glyph
    for _ in range(loops):
        grid[rng.randrange(1, side - 1, 2)][rng.randrange(2, side - 1, 2)] = ord(".")
    return grid


def vault(keys: int, loops: int) -> Maker:
    return lambda rng: text(locked_maze(rng, 81, keys, loops))


def vault_robots(rng: Seeded) -> bytes:
    """Four mazes, with the keys dealt among them in an order in which they can be taken."""
    quarters = [maze(rng, 41, (19, 19)) for _ in range(4)]
    for number, key in enumerate(LETTERS):
        for glyph, share in ((key, 2 * number), (key - 32, 2 * number + 1)):
            grid, carved = rng.choice(quarters)
            y, x = carved[share * 7 + rng.randrange(7)]
            grid[y][x] = glyph
    return text([left + right for pair in (quarters[:2], quarters[2:]) for left, right in zip(pair[0][0], pair[1][0])])


def dungeon(side: int, room: int, doors: int) -> Maker:
    """Rooms joined as a tree with a few loops. Some doorways are locked, and there is a key for each."""
    def make(rng: Seeded) -> bytes:
        across = (side - 1) // room
        plan, _ = maze(rng, 2 * across + 1, (1, 1))
        grid = [bytearray(b"#" * side) for _ in range(side)]
        doorways = []
        for y in range(1, across * room):
            for x in range(1, across * room):
                if y % room and x % room:
                    grid[y][x] = ord(".")
                elif room // 2 in (y % room, x % room):
                    planned = plan[2 * (y // room) + bool(y % room)][2 * (x // room) + bool(x % room)]
                    if planned != ord("#") or rng.random() < 0.2:
                        doorways.append((y, x))
        grid[1][1], grid[across * room - 1][across * room - 1] = b"@E"
        scatter(rng, grid, b"k" * doors)
        rng.shuffle(doorways)
        for number, (y, x) in enumerate(doorways):
            grid[y][x] = ord("D" if number < doors else ".")
        return text(grid)
    return make


def as_json(make: Maker, ending: str = "") -> Maker:
    return lambda rng: (str(make(rng).decode().split()).replace("'", '"') + "\n" + ending).encode()


def hills(side: int) -> Maker:
    def make(rng: Seeded) -> bytes:
        def level(y: int, x: int) -> int:
            return min(25, (y + x) * 13 // side + (rng.random() < 0.1) * 2)

        grid = [bytearray(LETTERS[level(y, x)] for x in range(side)) for y in range(side)]
        grid[0][0], grid[-1][-1] = b"SE"
        return text(grid)
    return make


def tomatoes(side: int) -> Maker:
    """Every other row is half empty, and twenty tomatoes are ripe."""
    def make(rng: Seeded) -> bytes:
        grid = [[b"0"] * side for _ in range(side)]
        for row in grid[1::2]:
            for column in rng.sample(range(side), side // 2):
                row[column] = b"-1"
        for _ in range(20):
            rng.choice(grid)[rng.randrange(side)] = b"1"
        return b"\n".join([b"%d %d" % (side, side), *map(b" ".join, grid), b""])
    return make


def fires(cases: int, side: int) -> Maker:
    """The walker starts in the middle, with four fires anywhere."""
    def make(rng: Seeded) -> bytes:
        grid = scatter(rng, noise(rng, side, b"....#"), b"****")
        grid[side // 2][side // 2 - 1:side // 2 + 2] = b".@."
        return text(grid, f"{side} {side}")
    return lambda rng: b"%d\n" % cases + repeated(make, cases)(rng)


def heights(side: int) -> Maker:
    return lambda rng: json.dumps([[rng.randint(1, 10**6) for _ in range(side)] for _ in range(side)], separators=(",", ":")).encode()


def rations(side: int) -> Maker:
    """Too few steps left to reach that border, and a billion to the right."""
    def make(rng: Seeded) -> bytes:
        grid, middle = noise(rng, side, b"...*"), side // 2
        grid[middle - 1][middle - 5:middle + 4] = b"." * 9
        return text(grid, f"{side} {side}\n{middle} {middle}\n{middle * 9 // 10} 1000000000")
    return make


def sokoban(rng: Seeded) -> bytes:
    """Five boxes in a small room, pulled off their targets. Of forty tries it keeps the one with the boxes farthest away."""
    stride = 10
    floor = rng.sample([y * stride + x for y in range(1, 8) for x in range(1, 9)], 48)

    def pulled() -> tuple[int, set[int], set[int], int]:
        walker, *targets = rng.sample(floor, 6)
        boxes = set(targets)
        for step in rng.choices((1, -1, stride, -stride), k=1000):
            if walker + step in floor and walker + step not in boxes:
                if walker - step in boxes and rng.random() < 0.5:
                    boxes ^= {walker - step, walker}
                walker += step
        away = sum(min(abs(box // stride - at // stride) + abs(box % stride - at % stride) for at in targets) for box in boxes)
        return away, set(targets), boxes, walker

    _, targets, boxes, walker = max((pulled() for _ in range(40)), key=lambda level: level[0])
    grid = [bytearray(b"#" * stride) for _ in range(9)]
    for cell in floor:
        glyphs = b"@+" if cell == walker else b"$*" if cell in boxes else b" ."
        grid[cell // stride][cell % stride] = glyphs[cell in targets]
    return text(grid)
