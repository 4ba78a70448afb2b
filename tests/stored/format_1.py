"""How format_1.tar.xz was made: `python tests/stored/format_1.py`, with the idealpy of commit a1db090 installed."""

import shutil
import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from answers import answers

import idealpy as ip


def chamber():
    priors = {"difficulty": ip.Normal(0, 1), "log_gap_mean": ip.Normal(-0.5, 0.1)}
    priors |= {"absence_discrimination": ip.Normal(0, 0.5), "absence_difficulty": ip.Normal(0, 1)}
    maker = ip.Hurdle(abstain="middle", priors=priors | {"propensity_sd": ip.Normal(0.5, 0.1)})
    votes = ip.simulate(maker, persons=12, items=24, periods=4, nonresponse=0.2, seed=1).data
    return votes.with_persons(
        pd.DataFrame({"terms": np.arange(12) % 5, "bloc": np.arange(12) % 4}, votes.persons.index)
    )


def with_a_nonvoter(votes):
    frame = votes.to_frame()
    frame.loc[frame["person"] == "P01", "vote"] = "absent"
    return ip.Votes.from_long(frame, person="person", item="item", vote="vote", party="party")


def thinly_linked(votes):
    first = votes.to_frame()
    second = first.assign(item=first["item"] + "b", person=(first["person"] + "b").replace("P01b", "P01"))
    return ip.Votes.from_long(pd.concat([first, second]), person="person", item="item", vote="vote", party="party")


def cases():
    votes, hurdle = chamber(), ip.Hurdle(abstain="ignore")
    ratings = ip.simulate(ip.Ordinal(priors={"difficulty": ip.Normal(0, 1)}), persons=12, items=10, levels=4, seed=1)
    elections = ip.simulate(ip.Compositional.katz(), preset="katz", districts=8, elections=5, seed=1).data
    models = {
        "binary": (votes, ip.Binary()),
        "ordinal": (votes, ip.Ordinal()),
        "hurdle": (votes, ip.Hurdle()),
        "indifference": (votes, ip.Indifference()),
        "alienation": (votes, ip.Alienation()),
        "principals": (votes, ip.CompetingPrincipals()),
        "compositional": (elections, ip.Compositional("illiteracy + growth")),
    }
    sides = {
        "dims": {"dims": 2},
        "covariates": {"covariates": "age", "item_covariates": "salience"},
        "walk": {"dynamics": ip.RandomWalk()},
        "ar1": {"dynamics": ip.AR1()},
        "spline": {"dynamics": ip.Spline(df=3)},
    }
    methods = {
        "advi": {"method": "advi"},
        "full_rank": {"method": "advi", "full_rank": True},
        "pathfinder": {"method": "pathfinder"},
        "laplace": {"method": "laplace"},
    }
    for name, (data, model) in models.items():
        yield name, data, model, {}
    for name, options in methods.items():
        yield f"binary_{name}", votes, ip.Binary(), options
    for name, options in sides.items():
        yield f"binary_{name}", votes, ip.Binary(**options), {}
        yield f"hurdle_{name}", votes, replace(hurdle, **options), {}
    others = {
        "binary_groups": (votes.by_group("bloc"), ip.Binary()),
        "binary_given_walk": (votes, ip.Binary(dynamics=ip.RandomWalk(scale={"P01": 0.05}))),
        "binary_xor": (votes, ip.Binary(covariates="I(terms^2)")),
        "binary_unused_prior": (votes, ip.Binary(priors={"step_sd": ip.Normal(0, 1)})),
        "binary_thin_link": (thinly_linked(votes), ip.Binary()),
        "ordinal_shared": (ratings.data, ip.Ordinal(cutpoints="shared")),
        "hurdle_published": (votes, replace(hurdle, propensity=False, link="probit")),
        "hurdle_own_priors": (votes, replace(hurdle, priors={"absence_discrimination": ip.Normal(0, 1)})),
        "alienation_nonvoter": (with_a_nonvoter(votes), ip.Alienation(propensity=False)),
        "principals_majority": (votes, ip.CompetingPrincipals(lines="majority")),
        "compositional_normal": (elections, ip.Compositional("growth", errors="normal", effects="student_t")),
    }
    for name, (data, model) in others.items():
        yield name, data, model, {}
    yield "hurdle_advi", votes, hurdle, methods["advi"]
    yield "compositional_advi", *models["compositional"], methods["advi"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as scratch:
        for name, data, model, options in cases():
            folder = Path(scratch, name)
            folder.mkdir()
            ip.save(ip.fit(data, model, chains=2, draws=15, seed=1, progress=False, **options), folder / "fit.nc")
            for question, table in answers(ip.load(folder / "fit.nc")).items():
                table.to_csv(folder / f"{question}.csv", index=False, float_format="%.7g")
        shutil.make_archive(Path(__file__).with_suffix(""), "xztar", scratch, owner="root", group="root")
