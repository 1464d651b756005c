"""Rebuild data/colour-rates.json: how often melanomas and benign lesions show each colour, for a small class.

Of the starters' collections, only MILK10k is used, which is the largest. Pooling them would compare clinics.
"""

import json
from dataclasses import asdict, replace

import melanalysis as ma
from melanalysis.resources import resource
from melanalysis.teaching.findings import find
from training.public import FOLDERS, MILK, dataset


def main():
    rates = {kind: asdict(replace(find(ma.measure(dataset(kind, MILK))).own_rates, source=MILK)) for kind in FOLDERS}
    rounded = json.loads(json.dumps(rates), parse_float=lambda number: round(float(number), 3))
    resource("data/colour-rates.json").write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main()
