"""What one program did on one table, as it is printed, saved and plotted."""

from dataclasses import dataclass

LAYOUT = "{:<14}{:<17}{:>9}{:>9}{:>9}{:>9}{:>7}{:>14}"
HEADER = LAYOUT.format("table", "program", "search s", "whole s", "peak MB", "K", "ARI", "bits")


@dataclass(frozen=True)
class Outcome:
    table: str
    program: str
    failure: str | None = None
    capped_at: float | None = None  # Seconds.
    search_seconds: float | None = None
    whole_seconds: float | None = None
    cpu_seconds: float | None = None
    peak_mb: float | None = None
    k: int | None = None
    told_k: bool = False
    ari: float | None = None
    bits: float | None = None

    def line(self) -> str:
        start = f"{self.table:<14}{self.program:<17}"
        if self.failure:
            return f"{start}no result: {self.failure}"
        if self.capped_at:
            return f"{start}stopped at the cap of {self.capped_at:g} s, at {self.peak_mb:.0f} MB"
        cells = [
            (self.search_seconds, "{:.3f}"),
            (self.whole_seconds, "{:.3f}"),
            (self.peak_mb, "{:.0f}"),
            (self.k, "told {}" if self.told_k else "{}"),
            (self.ari, "{:.3f}"),
            (self.bits, "{:,.1f}"),
        ]
        texts = ["" if value is None else form.format(value) for value, form in cells]
        return LAYOUT.format(self.table, self.program, *texts).rstrip()
