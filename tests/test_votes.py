import numpy as np
import pandas as pd
import pytest

import idealpy as ip


def long(rows, **options):
    frame = pd.DataFrame(rows, columns=["who", "what", "cast", "party"][: len(rows[0])])
    return ip.Votes.from_long(frame, person="who", item="what", vote="cast", **options)


def cells(votes):
    return {(row.person, row.item): row.vote for row in votes.to_frame().itertuples()}


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ("yea", ["Yea", " AYE ", "Sim", "sí", "SI", "pour", "Ja", "Favorevole", "a  favor", "Paired Yea"]),
        ("nay", ["No", "NÃO", "nao", "en contra", "Contre", "nein", "contrario"]),
        ("abstain", ["Present", "ABSTENCAO", "Abstención", "abstenu", "Enthaltung", "astenuto"]),
        ("absent", ["Not Voting", "ausente", "nichtabgegeben", "Nicht abgegeben", "assente", "non-votant"]),
    ],
)
def test_vote_words(state, words):
    assert set(cells(long([(k, "v", word) for k, word in enumerate(words)])).values()) == {state}


@pytest.mark.parametrize("word", ["OBSTRUCAO", "PRESIDENTE", "présent"])
def test_a_word_with_no_single_meaning_is_the_users_to_assign(word):
    rows = [("a", "v", "sim"), ("b", "v", word)]
    with pytest.raises(ip.DataError, match=rf"{word} \(1 cells\)"):
        long(rows)
    assert cells(long(rows, codes={"absent": [word]})) == {("a", "v"): "yea", ("b", "v"): "absent"}


def test_only_plain_zero_and_one_are_guessed():
    assert cells(long([("a", "v", 1.0), ("b", "v", 0.0), ("c", "v", np.nan)])) == {
        ("a", "v"): "yea",
        ("b", "v"): "nay",
    }
    for values in ([1, 2], [0, 1, 9], [1, -1]):
        with pytest.raises(ip.DataError, match="no known meaning"):
            long([(k, "v", value) for k, value in enumerate(values)])
    with pytest.raises(ip.DataError, match="no known meaning: 0"):
        long([("a", "v", 1), ("b", "v", 0)], codes={"yea": [1]})


def test_ids_stay_as_typed():
    votes = long([("007", "v", "yes"), ("7", "v", "no"), ("NA", "v", "no"), (14009.0, "v", "no"), ("14009", "w", "no")])
    assert list(votes.persons.index) == ["007", "7", "NA", "14009"]


def test_repeats_collapse_and_conflicts_are_shown():
    assert len(long([("a", "v", "yes"), ("a", "v", "yea")]).to_frame()) == 1
    with pytest.raises(ip.DataError, match=r"a on v \(yea and nay\)"):
        long([("a", "v", "yes"), ("a", "v", "no")])


def test_blanks_are_ineligible_unless_told():
    rows = [
        ("a", "v", "yes"),
        ("a", "w", None),
        ("b", "w", "no"),
        ("c", "v", "not a member"),
        ("c", "w", "yes"),
    ]
    assert long(rows).counts().to_dict() == {"yea": 2, "nay": 1, "abstain": 0, "absent": 0, "ineligible": 3}
    assert long(rows, blank="absent").counts()[["absent", "ineligible"]].tolist() == [2, 1]


SWITCHER = pd.DataFrame(
    {
        "id": ["a", "a", "b"],
        "party": ["X", "Y", "X"],
        "v1": [1, None, 0],
        "v2": [None, 0, 1],
        "v3": [None, 1, None],
    }
)


def test_a_switcher_is_one_person_merged_before_blanks_apply():
    votes = ip.Votes.from_wide(SWITCHER, person="id", party="party", blank="absent")
    assert votes.persons["party"].to_dict() == {"a": "Y", "b": "X"}
    frame = votes.to_frame().set_index("person")
    assert frame.loc["a", "party"].tolist() == ["X", "Y", "Y"]
    assert frame.loc["b"].iloc[-1].tolist() == ["v3", "absent", "X"]
    assert votes.counts()["absent"] == 1


def test_switchers_can_be_split():
    votes = ip.Votes.from_wide(SWITCHER, person="id", party="party", switchers="split")
    assert votes.persons["party"].to_dict() == {"a (X)": "X", "a (Y)": "Y", "b": "X"}


def test_a_stray_text_column_is_never_a_vote():
    frame = SWITCHER.assign(state=["NY", "NY", "NO"])
    with pytest.raises(ip.DataError, match=r"info=\['state'\]"):
        ip.Votes.from_wide(frame, person="id", party="party")
    assert ip.Votes.from_wide(frame, person="id", party="party", info=["state"]).persons["state"].tolist() == [
        "NY",
        "NO",
    ]


def test_info_goes_to_whichever_it_describes():
    frame = pd.DataFrame(
        {"p": list("aabb"), "i": list("vwvw"), "y": [1, 0, 0, 1], "age": [3, 3, 4, 4], "day": [1, 2, 1, 2]}
    )
    votes = ip.Votes.from_long(frame, person="p", item="i", vote="y", info=["age", "day"])
    assert votes.persons["age"].tolist() == [3, 4]
    assert votes.items["day"].tolist() == [1, 2]


def test_ratings_keep_the_order_of_their_levels():
    votes = long([("a", "v", "good"), ("b", "v", "Bad"), ("c", "v", "absent")], levels=["bad", "fair", "good"])
    assert votes.counts().to_dict() == {"bad": 1, "fair": 0, "good": 1, "absent": 1, "ineligible": 0}


def test_example_has_pscls_tallies_and_selects_by_label_id_or_mask():
    votes = ip.example_votes()
    assert votes.shape == (101, 645)
    first = votes.select(items="S109-1").counts()
    assert (first["yea"], first["nay"]) == (1, 74)
    assert votes.select(persons=[49700, "OBAMA (D IL)"]).shape == (2, 645)
    assert votes.select(persons=votes.persons["party"] == "R").shape[0] == 55
    with pytest.raises(ip.DataError, match="Did you mean 'OBAMA"):
        votes.select(persons="obama")
    with pytest.raises(ip.DataError, match="could be any of"):
        votes.select(persons="NELSON")


def test_trim_matches_a_count_in_pandas():
    votes = ip.example_votes()
    cast = votes.to_frame().query("vote in ['yea', 'nay']")
    share = (cast["vote"] == "yea").groupby(cast["item"]).mean()
    items = share.index[share.between(0.1, 0.9)]
    counts = cast[cast["item"].isin(items)].groupby("person").size()
    trimmed = votes.trim(min_votes=300, lopsided=0.1)
    assert set(trimmed.items.index) == set(items)
    assert set(trimmed.persons.index) == set(counts.index[counts >= 300])


def test_rename_merges_and_nothing_changes_the_original():
    votes = long([("a", "v", "yes", "X"), ("A", "w", "no", "x"), ("b", "v", "no", "Y")], party="party")
    merged = votes.rename(persons={"A": "a"}, parties={"x": "X"})
    assert merged.persons["party"].to_dict() == {"a": "X", "b": "Y"}
    table = votes.persons
    table.loc["a", "party"] = "Z"
    assert votes.persons["party"].tolist() == ["X", "x", "Y"]


def test_with_persons_and_with_items_join_on_ids_or_the_index():
    votes = long([(1, "v", "yes"), (2, "v", "no"), (2, "w", "no")])
    votes = votes.with_persons(pd.DataFrame({"who": [2.0, 1.0, 3.0], "party": ["B", "A", "C"]}))
    assert votes.to_frame()["party"].tolist() == ["A", "B", "B"]
    assert votes.with_items(pd.DataFrame({"title": ["W"]}, index=["w"])).items["title"].fillna("").tolist() == ["", "W"]
    with pytest.raises(ip.DataError, match="No row of the frame matches"):
        votes.with_items(pd.DataFrame({"title": ["Z"]}, index=["z"]))


def test_voteview_triple(real):
    votes = real.senate()
    assert votes.counts().tolist() == [32_118, 16_400, 3, 1_679, 0]
    assert votes.persons.loc["CRUZ (R TX)", "icpsr"] == "41304"
    assert votes.items["bill_number"].iloc[0] == "HR26"
    assert ip.read_voteview(real.DATA / "congress/S114_votes.csv").counts().equals(votes.counts())
    with pytest.raises(ip.DataError, match="same Congress"):
        ip.read_voteview(real.DATA / "congress/S114_votes.csv", real.DATA / "congress/H119_members.csv")


def test_joins_and_masks_never_go_by_accident_of_position():
    frame = pd.DataFrame({"last": ["Smith", "Lee"], "first": ["Ann", "Jo"], 1: [1, 0], 2: [0, 1]})
    votes = ip.Votes.from_wide(frame, person=["last", "first"])
    with pytest.raises(ip.DataError, match="No row of the frame matches"):
        votes.with_items(pd.DataFrame({"bill": [1, 2]}))
    with pytest.raises(ip.DataError, match="No row of the frame matches"):
        votes.with_persons(pd.DataFrame({"last": ["Smith"], "first": ["Bob"], "age": [80]}))
    with pytest.raises(ip.DataError, match="No row of the frame matches"):
        ip.example_votes().with_items(pd.DataFrame({"congress": [110], "rollnumber": [1]}))
    with pytest.raises(ip.DataError, match="mask's index"):
        votes.select(persons=frame.sort_values("last")[1] > 0)


def test_a_party_read_as_a_detail_can_become_the_party():
    votes = long([("a", "v", "yes", "X"), ("b", "v", "no", "Y")], info="party")
    assert votes.with_persons(votes.persons["party"]).to_frame()["party"].tolist() == ["X", "Y"]


def test_codes_cannot_hide_a_rule_for_blanks():
    with pytest.raises(ip.DataError, match="blank="):
        long([("a", "v", "yes"), ("b", "v", None)], codes={"absent": [np.nan]})
