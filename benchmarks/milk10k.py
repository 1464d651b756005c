"""MILK10k, stored in the workspace on first use."""

import melanalysis as ma
from benchmarks.timing import data_folder
from melanalysis.datasets import store


def milk10k(kind):
    """Its ``clinical`` or its ``dermoscopic`` photographs."""
    name = f"MILK10k {kind}"
    return (
        ma.load(name) if store.stored_name(name) else store.store(ma.load(data_folder() / "milk10k", kind=kind), name)
    )
