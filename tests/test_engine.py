import numpy as np
import pytest
from support import chamber

import idealpy as ip
from idealpy.engine.nuts import Nuts
from idealpy.engine.progress import Progress
from idealpy.engine.runs import open_runner
from idealpy.engine.tables import read_output


def write_table(path, rows):
    lines = [f"{-k},{k}.1,{k}.2,{k}.3,{k}.4,{k}.5\n" for k in range(rows)]
    path.write_text(
        "".join(["# first\n", "lp__,m.1.1,m.2.1,m.1.2,m.2.2,s\n", "# Step size = 0.2\n", *lines, "# last\n"])
    )
    return path


@pytest.mark.parametrize("rows", [1, 7, 503])
def test_a_table_gives_the_wanted_variables_and_the_whole_last_row(rows, tmp_path):
    output = read_output(write_table(tmp_path / "table.csv", rows), rows, ["m"])
    (matrices,) = output.wanted.variables().values()
    np.testing.assert_allclose(matrices, np.arange(rows)[:, None, None] + [[0.1, 0.3], [0.2, 0.4]])
    assert output.glimpse.variables()["s"][-1] == rows - 0.5
    assert "Step size = 0.2" in output.comments


def test_a_table_cut_within_its_last_number_is_refused(tmp_path):
    path = write_table(tmp_path / "table.csv", 20)
    path.write_text(path.read_text().removesuffix(".5\n# last\n"))
    with pytest.raises(ValueError, match="20 whole rows"):
        read_output(path, 20)


def test_a_parameter_whose_steps_are_far_too_short_gets_longer_ones_until_a_divergence():
    inputs, rng = ip.Binary().bind(chamber()[0]).stan_inputs(), np.random.default_rng(1)
    with open_runner("binary", inputs.data, rng, 2, Progress(False)) as runner:
        sampler = Nuts(runner, [inputs.jittered(rng) for _ in range(4)], ["ideal_point"])
        sampler.warm_up(200)
        sampler._tuned["person_raw.12.1"] /= 100
        sampler.draw(300)
    sampler.loosen()
    growth = sampler._metric / sampler._tuned
    assert 5 < growth.pop("person_raw.12.1") < 11
    assert (growth == 1).mean() > 0.95
    sampler.tighten()
    sampler.loosen()
    assert sampler._metric.equals(sampler._tuned)
