"""How a class did. Intervals are about its residents on these cases, and say nothing of other cases."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from propcache import cached_property
from scipy.special import stdtrit

from melanalysis.evaluation.intervals import Estimate, binomial_limits
from melanalysis.teaching.differential import ACTIONS, DIFFERENTIAL, MARKS
from melanalysis.teaching.hand_ins import Quiz

_COLUMNS = ("resident", "date", "case", "round", "diagnosis", "said", "sureness", "action", "mark", "cancer")


@dataclass(frozen=True)
class ClassResults:
    quiz: Quiz

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row an answer. Cases are numbered from 1, and ``first`` is true the first time that a resident saw one."""
        rows = []
        for hand_in in self.quiz.hand_ins.values():
            for day, place, said, sureness, action in hand_in.answers:
                _, part, diagnosis, marks = self.quiz.cases[place]
                names, mark = (DIFFERENTIAL[code].name for code in (diagnosis, said)), marks[ACTIONS.index(action)]
                rows.append(
                    (hand_in.name, day or None, place + 1, part, *names, sureness, action, mark, "unsafe" in marks)
                )
        table = pd.DataFrame(rows, columns=_COLUMNS)
        named = table["diagnosis"] == table["said"]
        return table.assign(
            date=pd.to_datetime(table["date"].astype(float), unit="D"),
            first=~table.duplicated(["resident", "case"]),
            named=named,
            right=named & table["mark"].isin([name for name, mark in MARKS.items() if mark.passes]),
            unsafe=table["mark"] == "unsafe",
            biopsied=table["action"] == "biopsy",
        )

    @cached_property
    def first_answers(self) -> pd.DataFrame:
        """Cases that came back were chosen by each resident's own misses, so they would skew a rate."""
        return self.answers[self.answers["first"]]

    @cached_property
    def tests(self) -> dict[str, pd.DataFrame]:
        """The answers before and after, of those who finished both; or if nobody has, of all who finished either."""
        finished = {}
        for part in ("before", "after"):
            own = self.first_answers[self.first_answers["round"] == part]
            cases = sum(case.part == part for case in self.quiz.cases)
            finished[part] = own[own.groupby("resident")["case"].transform("size") == cases]
        both = set(finished["before"]["resident"]) & set(finished["after"]["resident"])
        return {part: own[own["resident"].isin(both)] if both else own for part, own in finished.items() if len(own)}

    def rates(self, part: str) -> dict[str, Estimate]:
        own = self.tests[part]
        among = {
            "Right": (own, "right"),
            "Diagnosis named": (own, "named"),
            "Cancers biopsied": (own[own["cancer"]], "biopsied"),
            "Others biopsied": (own[~own["cancer"]], "biopsied"),
        }
        return {title: _rate(answers, column) for title, (answers, column) in among.items() if len(answers)}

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

    def confusion(self) -> pd.DataFrame:
        """First answers, counted by the diagnosis (rows) and by what was said (columns)."""
        names, own = [DIFFERENTIAL[code].name for code in self.quiz.choices], self.first_answers
        return pd.crosstab(own["diagnosis"], own["said"]).reindex(index=names, columns=names, fill_value=0)

    def by_case(self, chosen: pd.Series) -> pd.DataFrame:
        """By case, those with most ``chosen`` answers first: its answers, its chosen ones, and its certain ones.

        Only the answers that ``chosen`` has a row for are counted, such as the first ones.
        """
        among = self.answers.loc[chosen.index]
        table = among.assign(answers=1, chosen=chosen, certain=chosen & (among["sureness"] == "certain"))
        counts = table.groupby("case")[["answers", "chosen", "certain"]].sum()
        return counts[counts["chosen"] > 0].sort_values(["chosen", "certain"], ascending=False, kind="stable")

    def weeks(self) -> pd.DataFrame:
        """By resident and by the Monday of each week: their answers, and how many were right, and unsafe."""
        dated = self.answers.dropna(subset="date")
        dated = dated.assign(week=dated["date"] - pd.to_timedelta(dated["date"].dt.day_of_week, unit="D"), answers=1)
        return dated.groupby(["resident", "week"])[["answers", "right", "unsafe"]].sum()

    def residents(self) -> pd.DataFrame:
        """A row a resident, at first sight: "7 of 10" for each part, and their unsafe answers."""
        rounds = self.first_answers.groupby(["resident", "round"])["right"]
        scores = (rounds.sum().astype(str) + " of " + rounds.size().astype(str)).unstack()
        scores = scores.reindex(columns=["before", "practice", "after"]).astype(object).fillna("–")
        return scores.assign(unsafe=self.first_answers.groupby("resident")["unsafe"].sum())


def _rate(answers: pd.DataFrame, column: str) -> Estimate:
    """The wider of the t interval over residents and the binomial one over answers."""
    low, high = binomial_limits(answers[column].mean(), len(answers))
    return _widened(answers.groupby("resident")[column].mean(), float(low), float(high), 0)


def _widened(each: pd.Series, low: float, high: float, least: float) -> Estimate:
    mean, reach = float(each.mean()), float(stdtrit(len(each) - 1, 0.975) * each.sem()) if len(each) > 1 else 0
    return Estimate(mean, min(low, max(least, mean - reach)), max(high, min(1, mean + reach)))
