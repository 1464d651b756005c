"""MILK10k's melanomas and benign lesions, copied into class folders."""

import shutil
import tempfile
from pathlib import Path

import pandas as pd

import melanalysis as ma
from benchmarks.timing import data_folder
from melanalysis.datasets import store

_FOLDERS = {"MEL": "melanoma", "NV": "nevus", "VASC": "vascular", "BKL": "other", "DF": "other", "BEN_OTH": "other"}


def milk10k(kind):
    """Its ``clinical`` or its ``dermoscopic`` photographs. They are stored in the workspace on first use."""
    name, source = f"MILK10k {kind}", data_folder() / "milk10k"
    if store.stored_name(name):
        return ma.load(name)
    classes = pd.read_csv(source / "MILK10k_Training_GroundTruth.csv", index_col="lesion_id").idxmax(axis=1)
    with tempfile.TemporaryDirectory() as folder:
        for row in pd.read_csv(source / "MILK10k_Training_Metadata.csv").itertuples():
            if row.image_type.startswith(kind) and classes[row.lesion_id] in _FOLDERS:
                target = Path(folder, _FOLDERS[classes[row.lesion_id]])
                target.mkdir(exist_ok=True)
                shutil.copy(source / "MILK10k_Training_Input" / row.lesion_id / f"{row.isic_id}.jpg", target)
        return store.store(ma.load(folder, kind=kind), name)
