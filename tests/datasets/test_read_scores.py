import numpy as np
import pytest
from scipy import stats

from chainlab.datasets import read_scores
from chainlab.errors import InputError


def posterior(row):
    return stats.beta(row.a, row.b, row.lower, row.upper - row.lower)


def test_votes_give_the_beta_posterior(write):
    path = write("id,wins,losses\nx,3,0\ny,0,0\n")
    assert read_scores(path).to_dict("list") == {"id": ["x", "y"], "a": [4, 1], "b": [1, 1]}
    assert read_scores(path, prior=0.5).a.tolist() == [3.5, 0.5]


def test_stars_have_the_moments_of_the_dirichlet_posterior(write):
    scores = read_scores(write("id,stars_1,stars_2,stars_3,stars_4,stars_5\nx,3,0,1,7,2\n"))
    shares, stars = stats.dirichlet([4, 1, 2, 8, 3]), np.arange(1, 6)
    assert posterior(scores.iloc[0]).mean() == pytest.approx(shares.mean() @ stars)
    assert posterior(scores.iloc[0]).var() == pytest.approx(stars @ shares.cov() @ stars)


def test_one_five_star_review_does_not_beat_500_that_average_four_point_eight(write):
    path = write("id,1 star,2 stars,3 stars,4 stars,5 stars\none,0,0,0,0,1\nmany,0,0,0,100,400\n")
    one, many = (posterior(row) for row in read_scores(path).itertuples())
    assert one.ppf(0.999) < many.ppf(0.001)


@pytest.mark.parametrize(
    ("header", "stars"),
    [
        ("Stars 3,Stars 2,Stars 1", None),
        ("3-star,2-star,1-star", None),
        ("n3,n2,n1", "n*"),
        ("3,2,1", "*"),
        ("Good,Fair,Poor", "Poor,Fair,Good"),
        ("Good,Fair,Poor", ["Poor", "Fair", "Good"]),
    ],
)
def test_star_columns_go_by_their_rating_and_not_their_place(write, header, stars):
    scores = read_scores(write(f"id,{header}\nx,7,0,0\n"), columns=stars and {"stars": stars})
    assert posterior(scores.iloc[0]).mean() == pytest.approx((8 * 3 + 2 + 1) / 10)


def test_named_columns_win_and_labels_may_repeat(write):
    path = write("Code,Name,Min,Max,mean,sd\n1,Inn,1,2,0,1\n2,Inn,3,3,0,1\n3,,0,1,0,1\n")
    columns = {"id": "code", "label": "Name", "lower": "Min", "upper": "Max"}
    assert read_scores(path, columns=columns).to_dict("list") == {
        "id": ["1", "2", "3"],
        "label": ["Inn", "Inn", "3"],
        "lower": [1, 3, 0],
        "upper": [2, 3, 1],
    }


def test_each_row_may_have_its_own_form(write):
    scores = read_scores(
        write("id,lower,upper,mean,sd,wins,losses\nx,1,2,,,,\ny,,,-3,1,,\nz,,,,,1,2")
    )
    assert [row.dropna().to_dict() for _, row in scores.iterrows()] == [
        {"id": "x", "lower": 1, "upper": 2},
        {"id": "y", "mean": -3, "sd": 1},
        {"id": "z", "a": 2, "b": 3},
    ]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("id,lower,upper\nInn,4.5,4.1", None, r'2: lower \(4.5\) is above upper \(4.1\) for "Inn"'),
        ("id,mean,sd\nx,1,-1", None, 'row 2: sd is "-1", but cannot be negative'),
        ("id,wins,losses\nx,1,-1", None, 'row 2: losses is "-1"'),
        ("id,wins,losses\nx,,", None, "row 2: wins is empty"),
        ("id,lower,upper,mean,sd\nx,1,2,3,4", None, "row 2: both lower and mean are filled"),
        ("id,mean,sd\nx,1,1", {"label": "title"}, 'no column "title"'),
        ("id,mean,sd\nx,1,1", {"man": "x"}, 'not a role here. Did you mean "mean"'),
        ("id,mean,sd\nx,1,1", {"stars": "r*"}, "does not pick one column for each rating"),
        ("Hotel,mean,sd\nx,1,1", None, 'no column "id".*Hotel'),
    ],
)
def test_bad_scores_are_refused(write, content, columns, message):
    with pytest.raises(InputError, match=message):
        read_scores(write(content), columns=columns)


@pytest.mark.real
def test_real_tables_work_as_they_are(shared):
    columns = {"id": "Major", "lower": "P25th", "upper": "P75th"}
    majors = read_scores(shared / "data/scores/college-majors.csv", columns=columns)
    assert (len(majors), (majors.lower == majors.upper).sum()) == (173, 1)
    books = read_scores(
        shared / "data/scores/books.csv", columns={"id": "book_id", "label": "title"}
    )
    assert len(books) == 10_000 > books.label.nunique()
    assert posterior(books.iloc[0]).mean() == pytest.approx(4.34, abs=0.005)


def test_a_message_lists_the_header_and_not_a_row_of_decimal_commas(write):
    with pytest.raises(InputError, match=r"among the columns Hotel, Min, Max\."):
        read_scores(write("Hotel;Min;Max\nRitz;3,5;4,9\nSavoy;4;4,5\n"))


def test_successes_out_of_trials(write):
    scores = read_scores(write("id,successes,trials\nx,3,10\n"))
    assert scores.to_dict("list") == {"id": ["x"], "a": [4], "b": [8]}
