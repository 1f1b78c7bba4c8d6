"""What the figures share: their style, their marks and their files."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence

import matplotlib.style
from matplotlib.figure import Figure

PAGE_WIDTH_IN = 7.0  # a two-column paper's text
INK, MUTED, WARNING = "#1c2430", "#66707f", "#b3261e"
# Okabe and Ito's, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#d55e00", "#666666")
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.constrained_layout.hspace": 0.06,
    "figure.constrained_layout.wspace": 0.02,
    "grid.color": "#e4e7ec",
    "grid.linewidth": 0.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a name with two dollar signs is still a name
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "gaze_teach_ros",  # the same study gives the same bytes
}


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    """Whatever the user's own matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def colour_of(device: str, devices: Sequence[str]) -> str:
    return _COLOURS[devices.index(device) % len(_COLOURS)]


def new_figure(height_in: float, marks: Sequence[str], width_in: float = PAGE_WIDTH_IN) -> Figure:
    """`marks` are warnings that must stay with the figure wherever it is pasted."""
    figure = Figure((width_in, height_in), layout="constrained")
    if marks:
        figure.suptitle("   ".join(marks), x=0.995, ha="right", size=7, color=WARNING)
    return figure


def render(figure: Figure, kind: str) -> bytes:
    """As `pdf`, `svg` or `jpeg`."""
    buffer = io.BytesIO()
    if kind == "jpeg":
        figure.savefig(buffer, format=kind, dpi=260, pil_kwargs={"quality": 88, "subsampling": 0})
    else:
        undated = {"CreationDate" if kind == "pdf" else "Date": None}
        figure.savefig(buffer, format=kind, metadata=undated)
    figure.set_layout_engine("none")  # it is laid out now, which is most of the work
    return buffer.getvalue()
