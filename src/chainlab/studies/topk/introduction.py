"""How the report introduces the top-k study."""

from collections.abc import Iterator, Sequence

from chainlab.report.introduction import Finding, Introduction, Tables, Term, lowest
from chainlab.report.text import number, shorten

_NAMED = 5  # objects that a sentence names

TERMS = [
    Term(
        "Pr",
        "the probability that a sequence of k objects holds the k best scores, in that order.",
        r"(?-i:Pr)",
    ),
    Term(
        "Sampler",
        "a random walk over such sequences (Markov chain Monte Carlo), whose answer is the most "
        "probable one that it met.",
        "samplers?",
    ),
    Term(
        "Equation 5",
        "the paper's estimate of Pr from S random draws of the sequence's k scores. It is noisy.",
        "equation ?5",
    ),
    Term(
        "Equation 3",
        "the paper's simplest estimate of Pr: the share of S random draws of all scores in which "
        "the sequence is on top.",
        "equation ?3",
    ),
    Term("Worth", "the exact Pr of a sampler's answer, whatever estimate it reported."),
    Term("Optimum", "the highest Pr of any sequence, found by a direct search.", "optim(um|a)"),
    Term(
        "R-hat",
        "how much the chains of one sampler disagree. Near 1 they agree; under 1.1 counts as "
        "converged.",
    ),
    Term(
        "Evaluation",
        "one computation or estimate of Pr, which is a sampler's main cost.",
        "evaluations?",
    ),
    Term("Beta", "how strongly the EXP samplers, which aim at exp(beta Pr), prefer a higher Pr."),
    Term("Acceptance", "the share of a sampler's proposed moves that it makes."),
    Term(
        "Rank interval",
        "the best and the worst rank that an object plausibly has. Rank 1 is the top.",
        "rank intervals?",
    ),
    Term(
        "Total variation distance",
        "the most by which two distributions differ on any event, from 0 to 1.",
    ),
]


def answers(tables: Tables, dataset: str) -> Iterator[Finding]:
    name = f"sequences-{dataset}"
    for best in tables[name].head(1).to_dict("records"):
        ranked = [shorten(v, 40) for key, v in best.items() if str(key).startswith("rank ")]
        objects = ", ".join(ranked[:_NAMED] + ["…"] * (len(ranked) > _NAMED))
        found = "most probable" if best["proved"] else "best found (not proved the most probable)"
        chance = number(best["probability"])
        yield Finding(
            f"The {found} top {len(ranked)} is {objects}, with a chance of {chance}.", name
        )


def comparison(tables: Tables, datasets: Sequence[str]) -> Iterator[Finding]:
    if "samplers" not in tables:
        return
    parts = []
    for estimator, rows in tables["samplers"].groupby("estimator", sort=False):
        way = "exact Pr" if estimator == "exact" else f"Equation {str(estimator)[-1]}"
        shares = rows["worth / optimum"]
        best = lowest(rows.assign(loss=-shares), "loss", "sampler")
        parts.append(f"with {way}, {best} at {shares.max():.0%} of the optimum")
    yield Finding(f"The answers worth most: {'; '.join(parts)}.", "samplers")


INTRODUCTION = Introduction(
    title="Top-k over uncertain scores",
    question="When each object's score is uncertain, which k objects are most probably the best?",
    citation="Liu, Basu, Abdessalem and Bressan, “Top-k Queries over Uncertain Scores”, 2016",
    terms=TERMS,
    answers=answers,
    comparison=comparison,
)
