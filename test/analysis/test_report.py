import base64
import itertools
import re
import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from analysis.planted import VIDEO_RGB, Visit, annotation, new_study
from typer.testing import CliRunner

from gaze_teach_ros.analysis.figures import score_figure
from gaze_teach_ros.annotation.store import annotation_path, load_annotation, save_annotation
from gaze_teach_ros.cli.main import app
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.simulated_study import Scenario, simulate_study
from gaze_teach_ros.study.protocol import load_study
from support.browser import chromium
from support.commands import gaze_teach

NOTE = '=1+1 <img src=x onerror="alert(1)"> {{ 7*7 }} $x$ 良い'
PICKS = {"wearable": "cc cc", "hmd_ego": "cc ec", "hmd_top_down": "ec eu"}


def report(*arguments):
    return CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False).stdout


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Four people have done the uninstructed half, and a fifth has begun. It has its report."""
    folder = new_study(tmp_path_factory.mktemp("study"), trials=2)
    for person, block in itertools.product(range(1, 5), (1, 2, 3)):
        visit = Visit(folder, f"P0{person}", block)
        visit.trials(PICKS[visit.block.device], video=True)
        level = 20 * list(PICKS).index(visit.block.device) + person * block
        visit.rate(*range(level, level + 12, 2))
    visit = Visit(folder, "P05", 1)
    visit.trial("ee")
    visit.act("redo", NOTE)
    visit.trial("cc", reviewed=False, video=True)
    bag = min(folder.path.glob("P01/block1*"))
    save_annotation(bag, annotation(load_annotation(bag).stamps_ns[0], "ce"), rater="second")
    before = contents(folder.path)
    result = gaze_teach("report", folder.path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "PROVISIONAL: 1 of 25 trials" in result.stdout
    assert before.items() <= contents(folder.path).items()
    return folder.path


def test_the_page_stands_alone_and_shows_the_results(study, tmp_path):
    alone = shutil.copy(study / "report/report.html", tmp_path)
    with chromium() as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"file://{alone}")

        def rows(name):
            return [row.split("\t") for row in page.locator(f"#{name} tbody tr").all_inner_texts()]

        assert [url for url in requests if not url.startswith("data:")] == [f"file://{alone}"]
        widths_px = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths_px) == 3
        assert min(widths_px) > 500
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert "1 of 25 trials" in page.inner_text("#provisional")
        assert page.is_visible("#unfinished")
        assert "SIMULATED" not in page.content()
        assert "Figure 5" in page.inner_text("#gaze_score")
        assert "Table 4" in page.inner_text("#workload_cells")
        assert rows("score_means")[0][2:] == [
            *("2.00 (0.00), n=5", "1.00 (0.00), n=4", "0.00 (0.00), n=4")
        ]
        assert rows("counts")[0] == ["P01", "without", "2/2, 2/2", "1/2, 2/2", "0/2, 1/1"]
        assert rows("workload_cells")[0][:3] == ["forward", "without", "7.00 (1.41), n=2"]
        assert "Verdicts: 1 of 2 agree" in page.inner_text("#raters")
        assert rows("exclusions") == [["P05", "Wearable", "without", "1", "redone", NOTE]]
        assert [row[:2] for row in rows("untested")] == [["P05", "pick, place, workload"]]


def test_tables_are_tidy_and_figures_are_pdfs(study):
    scores = pd.read_csv(study / "report/gaze_scores.csv")
    picks = scores[(scores["phase"] == "pick") & (scores["participant"] == "P02")]
    assert dict(picks[["device", "cue"]].values) == {"wearable": 2, "hmd_ego": 1, "hmd_top_down": 0}
    assert set(scores["participant"][scores["provisional"]]) == {"P05"}
    assert list(pd.read_csv(study / "report/exclusions.csv")["detail"]) == [f"'{NOTE}"]
    for name in ("gaze_score", "workload_scales", "examples_without"):
        assert (study / f"report/{name}.pdf").read_bytes().startswith(b"%PDF")

    exported = CliRunner().invoke(
        app, ["workload", str(study / "report/workload.csv"), "--drop-incomplete"]
    )
    anova = pd.read_csv(study / "report/workload_anova.csv", index_col="effect")
    assert f"{anova.loc['device', 'F']:.2f}" in exported.stdout


def test_each_dot_is_a_participants_score(study):
    scores = pd.read_csv(study / "report/gaze_scores.csv")
    pick, place = score_figure(scores, list(PICKS), []).axes
    heights = [dots.get_offsets()[:, 1].tolist() for dots in pick.collections]
    assert heights == [[2] * 5, [1] * 4, [0] * 4]
    hollow = [int((dots.get_facecolors() == 1).all(axis=1).sum()) for dots in place.collections]
    assert hollow == [1, 0, 4]


def video_share(folder):
    """Of the pixels in the page's JPEGs."""
    found = re.findall(r"data:image/jpeg;base64,([^\"]+)", (folder / "report.html").read_text())
    images = [cv2.imdecode(np.frombuffer(base64.b64decode(x), np.uint8), 1) for x in found]
    return sum((np.abs(image - np.array(VIDEO_RGB)).max(axis=2) < 9).mean() for image in images)


def test_leaving_out_images_replaces_an_older_report_but_not_the_users_files(study, tmp_path):
    out = shutil.copytree(study / "report", tmp_path / "shared")
    (out / "letter.txt").write_text("mine")
    assert video_share(out) > 0.2
    assert b"/Subtype /Image" in (out / "examples_without.pdf").read_bytes()
    report(study, "--out", out, "--no-images")
    assert not any(b"/Subtype /Image" in content for content in contents(out).values())
    sources = re.findall(r'src="data:([^;]+);base64,([^"]+)', (out / "report.html").read_text())
    assert [kind for kind, _ in sources] == ["image/svg+xml"] * 3
    assert not any(b"<image" in base64.b64decode(svg) for _, svg in sources)
    assert (out / "letter.txt").read_text() == "mine"


def test_a_folder_that_holds_something_else_is_kept(study, tmp_path):
    (tmp_path / "workload.csv").write_text("mine")
    with pytest.raises(GazeTeachError, match="is kept: choose another --out"):
        report(study, "--out", tmp_path)
    assert contents(tmp_path) == {tmp_path / "workload.csv": b"mine"}


def test_a_study_with_nothing_in_it_yet(tmp_path):
    with pytest.raises(GazeTeachError, match="no study folder"):
        report(tmp_path)
    folder = new_study(tmp_path)
    with pytest.raises(GazeTeachError, match="no participant yet"):
        report(tmp_path)
    Visit(folder, "P01", 1)
    report(tmp_path)
    assert "No trial counts yet" in (tmp_path / "report/report.html").read_text()


def test_a_simulated_trial_is_proposed_and_marked_everywhere(tmp_path):
    study = load_study("embodiment").with_episodes(1)
    one_block = {"orders": {"forward": ("wearable",)}, "instructions": {"without": ""}}
    one_block["devices"] = {"wearable": study.devices["wearable"]}
    simulate_study(tmp_path, Scenario(study.model_copy(update=one_block), width_px=480), 1)
    (bag,) = tmp_path.glob("SIM01/block*")
    assert not annotation_path(bag).exists()
    assert "SIMULATED" in report(tmp_path, "--no-images")
    phases = pd.read_csv(tmp_path / "report/gaze_phases.csv")
    assert list(phases["verdict"]) == [score.verdict for score in load_annotation(bag).scores()]
    assert all(pd.read_csv(path)["simulated"].all() for path in tmp_path.glob("report/*.csv"))
    page = (tmp_path / "report/report.html").read_text()
    assert all(text in page for text in ('id="simulated"', 'id="provisional"', "Figure 3"))
    figures = [base64.b64decode(svg) for svg in re.findall(r'base64,([^"]+)', page)]
    assert [b"SIMULATED" in figure for figure in figures] == [True] * 3
    assert [b"PROVISIONAL" in figure for figure in figures] == [True, True, False]
