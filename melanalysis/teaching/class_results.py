"""How a class did. Intervals are about its residents on these cases, and say nothing of other cases."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from propcache import cached_property
from scipy.special import stdtrit

from melanalysis.evaluation.intervals import Estimate, binomial_limits
from melanalysis.teaching.hand_ins import Quiz

_COLUMNS = ("resident", "case", "round", "melanoma", "said_melanoma", "sureness", "action")


@dataclass(frozen=True)
class ClassResults:
    quiz: Quiz

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row an answer. Cases are numbered from 1, in the quiz's order."""
        rows = [
            (hand_in.name, place + 1, *self.quiz.cases[place][1:], *answer)
            for hand_in in self.quiz.hand_ins.values()
            for place, answer in hand_in.answers.items()
        ]
        table = pd.DataFrame(rows, columns=_COLUMNS)
        return table.assign(right=table["melanoma"] == table["said_melanoma"], biopsied=table["action"] == "biopsy")

    @cached_property
    def tests(self) -> dict[str, pd.DataFrame]:
        """The answers before and after, of those who finished both; or if nobody has, of all who finished either."""
        finished = {}
        for part in ("before", "after"):
            own = self.answers[self.answers["round"] == part]
            cases = sum(case[1] == part for case in self.quiz.cases)
            finished[part] = own[own.groupby("resident")["case"].transform("size") == cases]
        both = set(finished["before"]["resident"]) & set(finished["after"]["resident"])
        return {part: own[own["resident"].isin(both)] if both else own for part, own in finished.items() if len(own)}

    def rates(self, part: str) -> dict[str, Estimate]:
        own = self.tests[part]
        melanomas, others = own[own["melanoma"]], own[~own["melanoma"]]
        return {
            "Right": _rate(own, "right"),
            "Sensitivity": _rate(melanomas, "right"),
            "Specificity": _rate(others, "right"),
            "Melanomas biopsied": _rate(melanomas, "biopsied"),
            "Others biopsied": _rate(others, "biopsied"),
        }

    def gain(self) -> Estimate | None:
        """In the share that is right. The wider of the paired t interval and Agresti and Caffo's on the answers."""
        if len(self.tests) < 2:
            return None
        before, after = (own.groupby("resident")["right"].mean() for own in self.tests.values())
        if (gains := (after - before).dropna()).empty:
            return None
        sizes = np.array([len(own) for own in self.tests.values()]) + 2
        shares = (np.array([own["right"].sum() for own in self.tests.values()]) + 1) / sizes
        centre, reach = shares[1] - shares[0], 1.96 * np.sqrt((shares * (1 - shares) / sizes).sum())
        return _widened(gains, max(-1, centre - reach), min(1, centre + reach), -1)

    def missed(self) -> pd.DataFrame:
        """By case, the most often missed first: how many answered, were wrong, and were wrong though certain."""
        wrong = ~self.answers["right"]
        table = self.answers.assign(answered=1, wrong=wrong, certain=wrong & (self.answers["sureness"] == "certain"))
        counts = table.groupby("case")[["answered", "wrong", "certain"]].sum()
        return counts[counts["wrong"] > 0].sort_values(["wrong", "certain"], ascending=False, kind="stable")

    def residents(self) -> pd.DataFrame:
        """A row a resident: "7 of 10" for each round."""
        rounds = self.answers[self.answers["round"] != "spare"].groupby(["resident", "round"])["right"]
        scores = (rounds.sum().astype(str) + " of " + rounds.size().astype(str)).unstack()
        return scores.reindex(columns=["before", "practice", "after"]).astype(object).fillna("–")


def _rate(answers: pd.DataFrame, column: str) -> Estimate:
    """The wider of the t interval over residents and the binomial one over answers."""
    low, high = binomial_limits(answers[column].mean(), len(answers))
    return _widened(answers.groupby("resident")[column].mean(), float(low), float(high), 0)


def _widened(each: pd.Series, low: float, high: float, least: float) -> Estimate:
    mean, reach = float(each.mean()), float(stdtrit(len(each) - 1, 0.975) * each.sem()) if len(each) > 1 else 0
    return Estimate(mean, min(low, max(least, mean - reach)), max(high, min(1, mean + reach)))
