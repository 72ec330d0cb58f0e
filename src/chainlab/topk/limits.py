"""The sizes past which a top-k request is refused. Light enough for the config schema."""

from chainlab.errors import InputError

MAX_K = 200
MAX_OBJECTS = 20_000_000
MAX_SEQUENCES = 10_000  # m, for the m best sequences
MAX_ENUMERATED = 10_000_000  # sequences that the exhaustive search will visit
MAX_TABLE = 60_000_000  # contending objects times integration nodes
MAX_LEVEL = 0.9999  # of a rank interval; thinner tails are lost in the integration's error
MAX_BETA_SHAPE = 1e11  # a or b: about the number of votes
MAX_STEPS = 100_000_000  # of all chains together
MAX_CHAINS = 1_000
MAX_CHAIN_OBJECTS = 100_000_000  # chains times objects, at 24 bytes each
MAX_SAMPLES = 1_000_000_000  # S of Equations 3 and 5


def check_table(entries: int) -> None:
    """Refuse a table that would not fit in memory."""
    if entries > MAX_TABLE:
        raise InputError(
            f"The objects that contend for the top need a table of over {MAX_TABLE:,} entries. "
            "Lower k, or leave out objects that have no real chance."
        )


def too_sharp(score: float) -> InputError:
    """The refusal of scores that floats cannot put in order."""
    return InputError(
        f"The probability does not converge near the score {score:g}: a distribution has a point "
        "mass or too sharp a spike there. Give it as a known score; for votes, raise the prior."
    )
