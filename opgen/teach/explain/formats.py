"""Times, sizes and a user's text, as they read in an explanation."""


def _three_digits(value: float) -> str:
    """Which is more than an estimate deserves."""
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def duration(microseconds: float) -> str:
    scale, unit = (1e6, "s") if microseconds >= 1e6 else (1e3, "ms") if microseconds >= 1e3 else (1, "us")
    return f"{_three_digits(microseconds / scale)} {unit}"


def volume(size: float) -> str:
    units = ("B", "kB", "MB", "GB", "TB")
    power = sum(size >= 1000**power for power in range(1, len(units)))
    return f"{_three_digits(size / 1000**power)} {units[power]}"


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return "".join(char if char.isprintable() else "?" for char in " ".join(text.split()))
