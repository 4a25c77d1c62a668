"""The works that a report's text cites."""

from collections.abc import Sequence

from .blocks import Bullets, Passage, Section

WORKS = {
    "Baudry et al.": "Baudry, Raftery, Celeux, Lo and Gottardo (2010). Combining mixture components for "
    "clustering. Journal of Computational and Graphical Statistics 19, 332–353.",
    "Celeux and Govaert": "Celeux and Govaert (1995). Gaussian parsimonious clustering models. "
    "Pattern Recognition 28, 781–793.",
    "Fraley and Raftery": "Fraley and Raftery (2007). Bayesian regularization for normal mixture estimation "
    "and model-based clustering. Journal of Classification 24, 155–181.",
    "Hennig": "Hennig (2007). Cluster-wise assessment of cluster stability. "
    "Computational Statistics & Data Analysis 52, 258–271.",
    "Scrucca": "Scrucca (2010). Dimension reduction for model-based clustering. "
    "Statistics and Computing 20, 471–484.",
}


def references_section(sections: Sequence[Section]) -> Section:
    blocks = [block for section in sections for block in section.blocks]
    texts = [block for block in blocks if isinstance(block, str)]
    texts += [text for block in blocks if isinstance(block, Passage) for text, _ in block.pieces]
    cited = [work for authors, work in WORKS.items() if any(authors in text for text in texts)]
    return Section("references", "References", [Bullets(cited)] if cited else [])
