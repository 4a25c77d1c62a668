"""The data check's thumbnail of one column."""

import base64
from itertools import pairwise

from ...engine.tables.check import Histogram
from .theme import LIGHT, Look

WIDTH, HEIGHT = 120, 28


def histogram_thumbnail(histogram: Histogram, look: Look = LIGHT) -> str:
    """A data address for an image. A table can have thousands of columns: too many for a live plot each."""
    step, tallest = WIDTH / max(len(histogram.counts), 1), max(histogram.counts, default=0)
    width = min(0.86 * step, 16)
    # A bin that holds anything stays visible, since a lone outlier is what the check is for.
    heights = [max(HEIGHT * count / tallest, 1.5) if count else 0 for count in histogram.counts]
    bars = "".join(
        f"M{(index + 0.5) * step - width / 2:.1f} {HEIGHT}v-{height:.1f}h{width:.1f}V{HEIGHT}z"
        for index, height in enumerate(heights)
        if height
    )
    colour = look.muted if histogram.categories else look.accent
    image = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">'
        f'<path d="{bars}" fill="{colour}"/></svg>'
    )
    return f"data:image/svg+xml;base64,{base64.b64encode(image.encode()).decode()}"


def histogram_words(histogram: Histogram) -> str:
    """The thumbnail's alternative text."""
    if histogram.categories:
        pairs = zip(histogram.categories, histogram.counts, strict=True)
        return ", ".join(f"{name}: {count:,}" for name, count in pairs)
    low, high = list(pairwise(histogram.edges))[histogram.counts.index(max(histogram.counts))]
    return f"From {histogram.edges[0]:.4g} to {histogram.edges[-1]:.4g}, most often {low:.4g} to {high:.4g}"
