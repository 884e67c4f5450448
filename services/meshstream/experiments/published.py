"""What Rios and Kavuluru (2015) report, on 18,256 citations of BioASQ 2014's third batch."""

from typing import NamedTuple

TRAINING_CITATIONS = 1_200_000
INDEXED_CITATIONS = 11_000_000


class Figures(NamedTuple):
    precision: float
    recall: float
    f: float


class Table(NamedTuple):
    number: str
    title: str
    rows: dict[str, Figures]


TOKENIZERS = Table(
    "II",
    "Tokenizers, for the SVMs cut by MetaLabeler",
    {
        "scikit-learn": Figures(0.6037, 0.5985, 0.6011),
        "treebank": Figures(0.5508, 0.5689, 0.5597),
        "biomedical": Figures(0.5510, 0.5691, 0.5599),
    },
)
CLASSIFIERS = Table(
    "III",
    "Each classifier alone",
    {
        "svm": Figures(0.6037, 0.5985, 0.6011),
        "bm25": Figures(0.3576, 0.3545, 0.3560),
        "prc": Figures(0.5304, 0.5295, 0.5282),
        "mti": Figures(0.5923, 0.5548, 0.5729),
    },
)
CALIBRATORS = Table(
    "IV",
    "Label calibrators, after the ranker",
    {
        "rcut": Figures(0.6150, 0.6048, 0.6099),
        "threshold": Figures(0.6233, 0.6217, 0.6225),
        "metalabeler": Figures(0.6267, 0.6215, 0.6241),
        "metalabeler+threshold": Figures(0.6664, 0.5949, 0.6286),
    },
)
WEEKS = {
    "Paper": (0.6181, 0.6213, 0.6366, 0.6397, 0.6304),
    "Fudan": (0.6001, 0.6079, 0.6302, 0.6317, 0.6221),
    "NCBI": (0.5885, 0.5992, 0.6255, 0.6192, 0.6077),
}
ABLATIONS = Table(
    "VI",
    "The whole pipeline, less one feature or cut",
    {
        "all": Figures(0.6664, 0.5949, 0.6286),
        "without svm": Figures(0.6045, 0.4796, 0.5348),
        "without bm25": Figures(0.6645, 0.5909, 0.6255),
        "without prc": Figures(0.6472, 0.5789, 0.6112),
        "without mti": Figures(0.6589, 0.6046, 0.6306),
        "without threshold": Figures(0.6267, 0.6215, 0.6241),
        "without metalabeler": Figures(0.6233, 0.6217, 0.6225),
    },
)
TABLES = (TOKENIZERS, CLASSIFIERS, CALIBRATORS, ABLATIONS)

# The gaps that the paper draws its conclusions from: a table, and the rows that it compares.
COMPARISONS = (
    (TOKENIZERS, "scikit-learn", "treebank"),
    (TOKENIZERS, "scikit-learn", "biomedical"),
    (CLASSIFIERS, "svm", "prc"),
    (CLASSIFIERS, "prc", "bm25"),
    (CLASSIFIERS, "mti", "prc"),
    (CALIBRATORS, "threshold", "rcut"),
    (CALIBRATORS, "metalabeler+threshold", "threshold"),
    (CALIBRATORS, "metalabeler+threshold", "metalabeler"),
    (ABLATIONS, "all", "without svm"),
    (ABLATIONS, "all", "without bm25"),
    (ABLATIONS, "all", "without prc"),
    (ABLATIONS, "all", "without mti"),
)
