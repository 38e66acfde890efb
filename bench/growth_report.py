"""Which measurements of growth are out of line, and the table that sums them up."""

from dataclasses import dataclass

from bench.growth_tables import FACTOR, SMALL
from bench.process import Usage

# Less than this is starting up and noise, so ratios are taken from no less.
LEAST_SECONDS = 0.05
LEAST_MB = 20.0
MOST_GROWTH = 2 * FACTOR
MOST_TIMES_FIT = 10  # In time and in memory, beside `sortal fit` on the same table.


@dataclass(frozen=True)
class Measurement:
    call: str
    shape: str
    size: str
    usage: Usage | None
    fault: str = ""


class Growth:
    def __init__(self, by_cpu: bool) -> None:
        self.by_cpu = by_cpu
        self.found: dict[tuple[str, str, str], Measurement] = {}

    def add(self, measured: Measurement) -> None:
        self.found[measured.call, measured.shape, measured.size] = measured

    def seconds(self, usage: Usage) -> float:
        return usage.cpu_seconds if self.by_cpu else usage.seconds

    def ratios(self, measured: Measurement, call: str, size: str) -> tuple[float, float] | None:
        """Time and memory, as multiples of those of another call or size on the same shape."""
        other = self.found.get((call, measured.shape, size))
        if other is None or other is measured or other.usage is None or measured.usage is None:
            return None
        return (
            max(self.seconds(measured.usage), LEAST_SECONDS) / max(self.seconds(other.usage), LEAST_SECONDS),
            max(measured.usage.peak_mb, LEAST_MB) / max(other.usage.peak_mb, LEAST_MB),
        )

    def flags(self, measured: Measurement) -> list[str]:
        flags = [measured.fault] if measured.fault else []
        for ratios, limits, whose in [
            (self.ratios(measured, measured.call, SMALL), (MOST_GROWTH, MOST_GROWTH), "the small table's"),
            (self.ratios(measured, "sortal fit", measured.size), (MOST_TIMES_FIT, MOST_TIMES_FIT), "the fit's"),
        ]:
            judged = zip(ratios or (0, 0), limits, ("time", "memory"), strict=True)
            flags += [f"{ratio:.0f} times {whose} {what}" for ratio, most, what in judged if ratio > most]
        return flags

    def line(self, measured: Measurement) -> str:
        text = f"{measured.shape + ' ' + measured.size:<20}{measured.call:<30}"
        if measured.usage:
            text += f"{self.seconds(measured.usage):8.3f} s{measured.usage.peak_mb:7.0f} MB"
        if growth := self.ratios(measured, measured.call, SMALL):
            text += "   x{:<5.1f} x{:<5.1f}".format(*growth)
        return f"{text}  {'; '.join(self.flags(measured))}".rstrip()

    def table(self, axes: tuple[str, ...]) -> str:
        """For each call, the worst of the shapes."""
        heads = ["Call", "Small, s", "Large, s", "Large, MB", *(f"{axis.capitalize()} × {FACTOR}" for axis in axes)]
        lines = [heads, ["---"] + ["---:"] * (len(heads) - 1)]
        quick = []
        for call in dict.fromkeys(measured.call for measured in self.found.values()):
            own = [measured for measured in self.found.values() if measured.call == call]
            small = [m.usage for m in own if m.usage and m.size == SMALL]
            large = [m.usage for m in own if m.usage and m.size != SMALL]
            if max(map(self.seconds, small + large), default=LEAST_SECONDS) < LEAST_SECONDS:
                quick.append(f"`{call}`")
                continue
            cells = [f"{max(map(self.seconds, usages)):.2f}" if usages else "" for usages in (small, large)]
            cells.append(f"{max(usage.peak_mb for usage in large):.0f}" if large else "")
            for axis in axes:
                growths = [growth for m in own if m.size == axis and (growth := self.ratios(m, call, SMALL))]
                cells.append("{:.1f}, {:.1f}".format(*map(max, zip(*growths, strict=True))) if growths else "")
            lines.append([f"`{call}`", *cells])
        text = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        return f"{text}\n\nAlways under {LEAST_SECONDS} s: {', '.join(quick)}." if quick else text
