"""Figures that others have published for the next-item benchmark. We quote them, and rerun none."""

from typing import NamedTuple


class Rival(NamedTuple):
    """A model's published recall (HR@10) and NDCG@10, and where they stand."""

    model: str
    recall: float
    ndcg: float
    note: str


_S3_REC = "in the S3-Rec repository"
_RECSYS = "Klenitskiy and Vasilev, RecSys 2023"

PUBLISHED = {
    ("beauty", 22_363): [
        Rival("SASRec", 0.0605, 0.0318, _S3_REC),
        Rival("BERT4Rec", 0.0347, 0.0170, _S3_REC),
        Rival("ICSRec", 0.0959, 0.0578, "WSDM 2024"),
        Rival("BSARec", 0.1008, 0.0611, "AAAI 2024"),
    ],
    ("lastfm-hetrec", 1_090): [
        Rival("SASRec", 0.0688, 0.0390, _S3_REC),
        Rival("BERT4Rec", 0.0633, 0.0337, _S3_REC),
        Rival("BSARec", 0.0807, 0.0435, "AAAI 2024, on its own copy of the data"),
    ],
    ("ml-1m", 6_040): [
        Rival("SASRec", 0.2500, 0.1341, _RECSYS),
        Rival("BERT4Rec", 0.2843, 0.1537, _RECSYS),
        Rival("SASRec+", 0.3159, 0.1857, _RECSYS),
        Rival("ICSRec", 0.3369, 0.2007, "WSDM 2024, on its own copy of the data"),
    ],
}
"""By a data set's name and its number of users, so that no other data gets these figures."""
