"""Pack-years, packs a day and quit dates."""

import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preprocess.tobacco_amounts import smoking_history

TODAY = datetime.date(2022, 6, 15)


def history(text, today=TODAY, order=""):
    """The first word of smoking is the patient's statement."""
    place = re.search("(?i)smok|tobacco|pack|ppd|cig|pk", text).span()
    pack_years, packs, quit_date = smoking_history(text, [place], today, order)
    return pack_years, packs, quit_date and quit_date.isoformat()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He has a 35-pack-year history.", (35, None, None)),
        ("Cigarettes, 1 pack per day. 9 year(s).", (9, 1, None)),
        ("What is your current pack years?: 12", (12, None, None)),
        ("htn, 40pkyr, gout", (40, None, None)),
        ("Smokes 1.5 ppd x 20 yrs", (30, 1.5, None)),
        ("Smoked 1/2 ppd x30y", (15, 0.5, None)),
        ("She smoked two packs of cigarettes daily for twenty-five years.", (50, 2, None)),
        ("Smokes a pack and a half a day", (None, 1.5, None)),
        ("Smokes half a pack per day", (None, 0.5, None)),
        ("Smokes 1-2 packs/day", (None, 1.5, None)),
        ("A pack-a-day smoker for three decades", (30, 1, None)),
        ("Has smoked for 40 years, 10 cigarettes a day", (20, 0.5, None)),
        ("Tobacco use:  Every day\nPacks/day:    0.75\nSmokeless:    Never", (None, 0.75, None)),
        ("Smoker, cut down from 20 to 5 a day", (None, 0.25, None)),
        ("Still smokes. Approx 12 pack years.", (12, None, None)),
        ("Smoker, 15/day", (None, 0.75, None)),
        ("Smokes 5 cigarettes a day, down from 2 packs a day", (None, 0.25, None)),
        ("Smoked 1 ppd for 10 years (12 pack-years)", (12, 1, None)),
        ("Smoked 2 ppd, quit 10 years ago", (None, 2, "2012-06-15")),
        ("Smoked 1 ppd but has quit for 10 years", (None, 1, None)),
        ("Former smoker. She quit in March 2015.", (None, None, "2015-03-01")),
        ("Ex-smoker, stopped 3 weeks ago", (None, None, "2022-05-25")),
        ("Smoked until 1998", (None, None, "1998-01-01")),
        (
            "Smoking status: Former\n\tPacks/day:\t0.50\n\tYears:\t30.00\n\tTypes:\tCigarettes\n"
            "\tQuit date:\t3/1/2010\n\tYears since quitting:\t12.2\nSmokeless tobacco: Former\n"
            "\tQuit date:\t2019",
            (15, 0.5, "2010-03-01"),
        ),
        (
            "Smoking status: Former   Current packs/day: 0.00   Average packs/day: 1 pack/day for"
            " 20.0 years (20.0 ttl pk-yrs)   Start date: 1980   Quit date: 2000   Years since"
            " quitting: 22.4   Smokeless tobacco: Never",
            (20, 1, "2000-01-01"),
        ),
        ("Tobacco: Former  Packs/day: 1.00  Years: 25.00  Pack years: 25.00", (25, 1, None)),
    ],
)
def test_amounts(text, expected):
    assert history(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Smokers: screening is recommended for adults aged 50 to 80 with a 20 pack-year history.",
        "Smoking history of at least 30 pack-years? No",
        "Never smoked, drinks a six-pack a day",
        "Never smoked; her husband smokes 2 ppd",
        "Smoker. Coffee: 3 a day",
        "Smokes. Beer, 4 a day",
        "Never smoked. Wife has 40 pack-years.",
        "Smoker, quit drinking in 2010",
        "Smoker. Alcohol: quit 2010",
        "Smokes, alcohol use stopped 5 years ago",
        "Smoker, target quit date 7/1/2022",
        "Quit smoking in 2015 but relapsed last year",
    ],
)
def test_figures_that_are_not_the_patients_history(text):
    assert history(text) == (None, None, None)


def test_quit_dates_follow_the_notes_date_and_its_order():
    assert history("Quit smoking 03/02/2020", order="dmy")[2] == "2020-02-03"
    assert history("Quit smoking 2 years ago", today=None)[2] is None
    assert smoking_history("40 pack-years", [], TODAY, "") == (None, None, None)


@given(
    st.lists(
        st.sampled_from(
            [
                "0",
                "1/2",
                "9999",
                ".5",
                "a",
                "ppd",
                "pack",
                "years",
                "x",
                "for",
                "quit",
                "ago",
                "-",
                "/",
                ".",
                ":",
            ]
        )
    )
)
def test_any_statement_gives_possible_figures(words):
    for joint in ("", " "):
        pack_years, packs, quit_date = history("Smokes " + joint.join(words))
        assert pack_years is None or 0 < pack_years <= 300
        assert packs is None or 0 < packs <= 8
        assert quit_date is None or quit_date <= TODAY.isoformat()
