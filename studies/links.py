"""Groups that hang together by few persons or items: `python -m studies links[.CASE]`."""

import numpy as np
import pandas as pd

import idealpy as ip
from benchmarks import datasets
from studies.placebos import short_fits


def from_frame(frame):
    return ip.Votes.from_long(frame, person="person", item="item", vote="vote")


def republicans_twice(links, rng):
    """The Senate, and its Republicans again under other names on other items. `links` of them keep their names."""
    frame = datasets.senate().to_frame()
    copy = frame[frame["party"] == "R"]
    kept = copy["person"].isin(rng.choice(copy["person"].unique(), links, replace=False))
    copy = copy.assign(person=copy["person"].where(kept, copy["person"] + " again"), item=copy["item"] + " again")
    return from_frame(pd.concat([frame, copy]))


def two_halves(links, rng):
    """Half of the senators on half of the items, the others on the rest, and all on `links` close votes."""
    votes = datasets.senate()
    frame, close = votes.to_frame(), votes.trim(lopsided=0.4).items.index
    same_half = pd.factorize(frame["person"])[0] % 2 == pd.factorize(frame["item"])[0] % 2
    return from_frame(frame[same_half | frame["item"].isin(rng.choice(close, links, replace=False))])


def thin_links():
    """One link is refused. With more, how far do the Republicans land from themselves, and do the halves agree?"""
    jobs, refused = {"whole": (datasets.senate(), "binary")}, []
    for make in (republicans_twice, two_halves):
        for links in (1, 2, 5, 10, 20):
            votes = make(links, np.random.default_rng(links))
            try:
                ip.Binary().bind(votes)
                jobs[make.__name__, links] = votes, "binary"
            except ip.DataError:
                refused.append((make.__name__, links))
    print(f"  refused: {refused}")
    fits = short_fits(jobs)
    whole = ip.ideal_points(fits["whole"]).set_index("person")["estimate"]
    for name, links in list(jobs)[1:]:
        x = fits[name, links].posterior["ideal_point"].squeeze("chain").to_pandas()
        if name == "two_halves":
            print(f"  {name}, {links} links: r {abs(x.mean().corr(whole)):.3f} with the whole Senate")
        else:
            copies = x.columns[x.columns.str.endswith(" again")]
            gap = x[copies].mean(axis=1) - x[copies.str.removesuffix(" again")].mean(axis=1)
            print(f"  {name}, {links} links: gap {gap.mean():.2f} {np.quantile(gap, [0.05, 0.95]).round(2)}")
    return {("republicans_twice", 1), ("two_halves", 1)} <= set(refused)


CASES = [thin_links]
