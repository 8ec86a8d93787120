import json
import sys

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from pytest import approx

import core as vs
from core.cli import main

from ..support import kinds, random_frame

LINEAR = [name for name in vs.METHODS if name not in ("tree", "stability_selection")]


@pytest.fixture(scope="module")
def frame():
    frame = random_frame(3, n=900, p=5)
    frame = frame.assign(
        n=np.arange(900), flat=1.0, twin=frame.x2, size=np.arange(900) % 4, ref=[f"K-{i}" for i in range(900)]
    )
    frame["coded"] = pd.Categorical(np.array([1, 2, 7])[np.arange(900) // 7 % 3], [7, 1, 2], ordered=True)
    frame.loc[:299, "group"] = frame.group[:300].replace("c", "a")  # a level that one partition lacks
    frame.loc[400, ["group", "x0"]] = "_only in a row with a gap", np.nan
    frame.loc[[5, 700], "group"] = [None, " B "]
    frame.loc[::50, "x1"] = frame.loc[7::90, "y"] = np.nan
    return frame


@pytest.fixture(scope="module")
def parts(frame):
    return dd.from_map(
        lambda part: part, [frame[:300], frame[:0], frame[300:650], frame[650:]], meta=frame[:0]
    )


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


def test_a_cluster_gives_the_same_results_as_memory(frame, parts, cluster):
    options = {"categorical": ["size"], "keep": ["x3"]}
    with Client(cluster):
        ours, expected = vs.Problem(parts, "y", **options), vs.Problem(frame, "y", **options)
        assert (ours.terms, ours.left_out, ours.dropped) == (
            expected.terms,
            expected.left_out,
            expected.dropped,
        )
        assert set(ours.left_out) == {"n", "flat", "twin", "ref"}
        assert ours.notices == [notice for notice in expected.notices if notice not in expected.table.notices]
        assert {"left_out", "missing", "missing_outcome"} <= set(kinds(ours))
        for method, folds in [*((method, 10) for method in LINEAR), ("pac", 4)]:
            path, in_memory = (vs.select(task, method, folds=folds) for task in (ours, expected))
            pd.testing.assert_frame_equal(path.cv, in_memory.cv, rtol=1e-9)
            pd.testing.assert_series_equal(
                path.default.coefficients, in_memory.default.coefficients, rtol=1e-9
            )
            pd.testing.assert_frame_equal(
                path.default.predict(frame), in_memory.default.predict(frame), rtol=1e-9
            )


@pytest.mark.parametrize(
    "attempt",
    [
        lambda parts: vs.Problem(parts, "group"),
        lambda parts: vs.Problem(parts, "y", missing="fill"),
        lambda parts: vs.Problem(parts, "y", degree=2),
        lambda parts: vs.select(vs.Problem(parts, "y"), "tree"),
        lambda parts: vs.select(vs.Problem(parts, "y"), "stability_selection").default,
        lambda parts: vs.select(vs.Problem(parts, "y"), "pac", criterion="loo"),
        lambda parts: vs.Problem(parts, "y", cut=2, family="linear"),
        lambda parts: vs.compare(vs.Problem(parts, "y"), test=0.2),
        lambda parts: vs.stability(vs.Problem(parts, "y")),
        lambda parts: vs.compare(vs.Problem(parts, "y")),
    ],
)
def test_what_needs_the_rows_is_refused(parts, attempt):
    with pytest.raises(vs.VarsiftError, match="needs the rows themselves"):
        attempt(parts)


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_the_command_line_reads_many_files(frame, cluster, kind, tmp_path, capsys):
    frame = frame.drop(columns="coded")  # a text file cannot say that numbers are labels
    for i in range(3):
        part, file = frame[300 * i : 300 * (i + 1)], tmp_path / f"part-{i}.{kind}"
        part.to_parquet(file, index=False) if kind == "parquet" else part.to_csv(
            file, index=False, sep=";", decimal=","
        )
    remote = ["--scheduler", cluster.scheduler_address] if kind == "parquet" else []
    main(
        [
            "select",
            str(tmp_path / f"*.{kind}"),
            "--target",
            "y",
            "--json",
            "--save",
            str(tmp_path / "m.json"),
            *remote,
        ]
    )
    if remote:
        Client.current().close()
    expected = vs.select(vs.Problem(frame, "y"), "pac").default.coefficients.to_dict()
    assert json.loads(capsys.readouterr().out)["coefficients"] == approx(expected)
    assert vs.load_model(tmp_path / "m.json").coefficients.to_dict() == approx(expected)


def test_without_dask_the_message_names_the_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "dask.dataframe", None)
    with pytest.raises(SystemExit):
        main(["select", "parts/*.parquet", "--target", "y"])
    assert "pip install '.[dask]'" in capsys.readouterr().err


def select_from(files, capsys, *more):
    main(["select", str(files), "--target", "y", "--at", "0", "--json", *more])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_later_file_may_order_its_columns_otherwise(kind, tmp_path, capsys):
    frame = random_frame(3, n=600, p=3)
    parts = [frame[:200], frame[200:400].iloc[:, ::-1], frame[400:]]
    for i, part in enumerate(parts):
        getattr(part, f"to_{kind}")(tmp_path / f"{i}.{kind}", index=False)
    expected = vs.select(vs.Problem(frame, "y")).at(0).coefficients.to_dict()
    assert select_from(tmp_path, capsys)["coefficients"] == approx(expected)
    whole = getattr(dd, f"read_{kind}")(str(tmp_path / f"*.{kind}"))
    assert vs.select(vs.Problem(whole, "y")).at(0).coefficients.to_dict() == approx(expected)


def test_a_file_whose_blocks_dask_would_mix_up_is_named(tmp_path):
    frame = random_frame(3, n=400, p=3, category=False)
    frame[:200].to_csv(tmp_path / "a.csv", index=False)
    frame[200:].to_csv(tmp_path / "b.csv", index=False)
    assert vs.Problem(dd.read_csv(tmp_path / "*.csv", blocksize=4_000), "y").n_rows == 400
    frame[200:].iloc[:, ::-1].to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(vs.VarsiftError, match=r"b\.csv” has another header"):
        vs.Problem(dd.read_csv(tmp_path / "*.csv", blocksize=4_000).dropna(), "y")


def test_a_later_text_file_may_have_its_own_layout(tmp_path, capsys):
    frame = random_frame(3, n=400, p=3)
    frame[:200].to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "b.csv").write_text("March\n" + frame[200:].to_csv(index=False, sep=";", decimal=","))
    expected = vs.select(vs.Problem(frame, "y")).at(0).coefficients.to_dict()
    assert select_from(tmp_path, capsys)["coefficients"] == approx(expected)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_later_file_with_other_columns_is_named(kind, tmp_path, capsys):
    frame = random_frame(3, n=400, p=3)
    for name, part in (("a", frame), ("b", frame.rename(columns={"x1": "z"}))):
        getattr(part, f"to_{kind}")(tmp_path / f"{name}.{kind}", index=False)
    with pytest.raises(SystemExit):
        select_from(tmp_path, capsys)
    assert f"b.{kind}” lacks “x1”" in capsys.readouterr().err


def test_a_model_of_many_files_keeps_their_reading(tmp_path, capsys):
    (folder := tmp_path / "parts").mkdir()
    frame = random_frame(3, n=200, p=2, category=False)
    frame.assign(y=frame.y + frame.x0 / frame.x0.std()).to_csv(folder / "a.csv", index=False)
    select_from(folder, capsys, "--missing-code=-9", "--save", str(tmp_path / "m.json"))
    assert vs.load_model(tmp_path / "m.json").predict(frame.assign(x0=-9)).prediction.isna().all()


def assert_alike(frame, **options):
    with dask.config.set({"dataframe.convert-string": False}):
        ours = vs.Problem(dd.from_pandas(frame, npartitions=3), "y", **options)
    expected = vs.Problem(frame, "y", **options)
    assert (ours.terms, ours.left_out.keys(), ours.dropped) == (
        expected.terms,
        expected.left_out.keys(),
        expected.dropped,
    )
    pd.testing.assert_series_equal(ours.full.coefficients, expected.full.coefficients, rtol=1e-8)
    return ours


@pytest.mark.parametrize("n", [300, 24_000])  # the longer has more different texts than are counted
def test_text_is_typed_and_screened_as_in_memory(n):
    frame, rng = random_frame(3, n=n, p=2), np.random.default_rng(0)
    frame = frame.assign(
        id=[f"{i:06}" for i in rng.permutation(n)],
        counter=[f"{i:06}" for i in range(n)],
        price=[f"{value:,.2f}" for value in rng.uniform(0, 5_000, n)],
        day=(pd.Timestamp("1990-01-01") + pd.to_timedelta(rng.permutation(n), "D")).strftime("%Y-%m-%d"),
        remark=[f"note {i}" for i in range(n)],
        code=rng.choice(["01", "02", "3+"], n),
        flag=rng.random(n) < 0.5,
    )
    ours = assert_alike(frame, categorical=["code"])
    assert set(ours.left_out) == {"id", "counter", "day", "remark"}
    assert {"price", "code=3+", "flag=True"} <= set(ours.full.coefficients.index)


def test_a_column_that_counts_within_each_partition_only_is_kept():
    frame = random_frame(3, n=300, p=2).assign(visit=np.arange(300) % 100, batch=np.arange(300) // 100)
    assert not assert_alike(frame).left_out


def test_few_whole_values_are_noticed_as_in_memory():
    frame = random_frame(3, n=300, p=2).assign(y=np.arange(300) // 60)
    assert "few_values" in kinds(assert_alike(frame))


def test_hive_folders_give_a_column(tmp_path, capsys):
    frame = random_frame(3, n=300, p=3)
    frame.to_parquet(tmp_path, partition_cols=["group"], index=False)
    (tmp_path / "_SUCCESS").touch()
    expected = vs.select(vs.Problem(frame, "y")).at(0).coefficients.to_dict()
    assert "group=b" in expected and select_from(tmp_path, capsys)["coefficients"] == approx(expected)


def test_hive_folders_of_text_are_refused(tmp_path, capsys):
    for label, part in random_frame(3, n=300, p=3).groupby("group"):
        (tmp_path / f"group={label}").mkdir()
        part.drop(columns="group").to_csv(tmp_path / f"group={label}" / "0.csv", index=False)
    with pytest.raises(SystemExit):
        select_from(tmp_path, capsys)
    assert "“group=a” stand for a column" in capsys.readouterr().err


@pytest.mark.parametrize("damaged", ["0.parquet", "1.parquet"])
def test_a_truncated_parquet_file_is_named(damaged, tmp_path, capsys):
    for name in ("0.parquet", "1.parquet"):
        random_frame(3).to_parquet(tmp_path / name)
    (tmp_path / damaged).write_bytes((tmp_path / damaged).read_bytes()[:-100])
    with pytest.raises(SystemExit):
        select_from(tmp_path, capsys)
    assert f"{damaged}” is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_brackets_in_a_folders_name_are_no_pattern(kind, tmp_path, capsys):
    for folder, n in (("br[1]", 100), ("br1", 50)):
        (tmp_path / folder).mkdir()
        for name in ("a", "b[2]"):
            getattr(random_frame(3, n=n), f"to_{kind}")(tmp_path / folder / f"{name}.{kind}", index=False)
    assert select_from(tmp_path / "br[1]", capsys)["n_rows"] == 200


def test_fold_labels_neither_disturb_other_folds_nor_go_by_a_shuffled_index():
    frame = random_frame(3, n=200, p=2).sort_values("y", ignore_index=True)
    ours, expected = vs.Problem(dd.from_pandas(frame, npartitions=2), "y"), vs.Problem(frame, "y")
    for folds in (10, np.arange(200) // 20, 10, np.arange(200) % 10):
        pd.testing.assert_frame_equal(vs.select(ours, folds=folds).cv, vs.select(expected, folds=folds).cv)
    with pytest.raises(vs.VarsiftError, match="by position"):
        vs.select(ours, folds=pd.Series(np.arange(200) // 40).sample(frac=1, random_state=0))
