import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from analysis.planted import Visit, new_study
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from gaze_teach_ros.analysis.sheets import MAX_BYTES, csv_bytes
from gaze_teach_ros.cli.main import app
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.workload_answers import SCALES
from support.commands import gaze_teach, one_line

HEADER = ["participant", "order", "instruction", "device", *SCALES]
RATINGS = np.random.default_rng(0).integers(0, 201, (16, 6)) / 2
LABELS = [
    (f"P{person}", ("forward", "reversed")[person % 2], instruction, device)
    for person in range(4)
    for instruction in ("without", "with")
    for device in ("wearable", "hmd_ego")
]
ROWS = [[*labels, *map(str, ratings)] for labels, ratings in zip(LABELS, RATINGS, strict=True)]


def as_text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


CLEAN = as_text([HEADER, *ROWS])


def workload(path, *options):
    command = ["workload", str(path), "--json", *options]
    return json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "tlx.csv").write_bytes(text.encode(encoding))
        return tmp_path / "tlx.csv"

    return save


def test_the_command_prints_only_json_or_a_table_or_one_line(saved):
    content = json.loads(gaze_teach("workload", saved(CLEAN), "--json").stdout)
    assert content["scores"] == pytest.approx(RATINGS.mean(axis=1))
    for effect in ("device", "instruction", "order", "instruction:device"):
        assert {"F", "p", "p_gg", "epsilon", "eta2"} <= set(content["effects"][effect])
    shown = CliRunner().invoke(app, ["workload", str(saved(CLEAN))]).stdout
    assert f"{content['effects']['device']['eta2']:.4f}" in shown
    assert "Wearable to HMD-Ego" in shown
    refused = gaze_teach("workload", saved(as_text([HEADER, *ROWS[:-1]])), "--json")
    assert "P3 lacks hmd_ego/with" in one_line(refused)
    assert refused.stdout == ""


@pytest.mark.parametrize(
    "text",
    [
        as_text([HEADER, *ROWS], ";").replace(".", ","),
        as_text([HEADER, *ROWS], "\t"),
        as_text([HEADER, *ROWS], ", "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + as_text([HEADER, *ROWS], ";"),
        "Mental effort study, 2026\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        as_text([[name.upper() for name in HEADER], *ROWS]),
        CLEAN.replace("mental", "Mental Demand").replace("effort", "Effort: level of performance"),
        CLEAN.replace("P1,reversed,with,hmd_ego", "p1,Reversed,WITH, HMD-Ego "),
        as_text([HEADER, *ROWS[:8], HEADER, *ROWS[8:]]),
        as_text([row[::-1] for row in (HEADER, *ROWS)]),
    ],
    ids=range(11),
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(saved, text):
    expected = workload(saved(CLEAN))
    assert workload(saved(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(ROWS[0][4], "120", 1), "line 2, column 'mental': 120 is outside 0 to 100"),
        (CLEAN.replace(ROWS[0][4], "high", 1), "line 2, column 'mental': 'high' is not a rating"),
        (CLEAN.replace(ROWS[0][4], "", 1), "P0 lacks wearable/without"),
        (CLEAN.replace(ROWS[0][4], "12,5", 1), "line 2: .* is under no heading"),
        (CLEAN.replace("wearable", "wearble", 1), "line 2: no other row has the device 'wearble'"),
        (CLEAN.replace("forward", "reversed", 1), "line 3: P0 has the order"),
        (CLEAN.replace("temporal", "time"), "no column for temporal"),
        (CLEAN.replace("physical", "mental"), "could be mental"),
        (CLEAN + as_text(ROWS[:1]), "line 18: .* also in line 2"),
        (CLEAN + "Mean,,,,1,2,3,4,5,6\n", "line 18: 'Mean' reads as a summary"),
        (as_text([HEADER]), "no rows"),
        ("", "no column for mental"),
        ("id,device,rtlx\n" + "".join(f"{n},{n},5\n" for n in range(401)), "401 conditions"),
        ("x" * (MAX_BYTES + 1), "is over 5 MB"),
    ],
    ids=range(14),
)
def test_a_doubtful_table_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(GazeTeachError, match=message):
        workload(saved(text))


def test_a_wide_table_with_a_mistyped_order_is_refused_or_queried(saved):
    text = "id,order,Hmd Ego RTLX,umi_rtlx\na,forward,30,50\nb,forward,35,60\nc,{},40,45\n"
    options = ("--wide", "{device}_{scale}")
    queried = workload(saved(text.format("foward")), *options)
    assert queried["scores"] == [30, 50, 35, 60, 40, 45]
    assert "'foward': is it a typo?" in queried["notes"][0]
    with pytest.raises(GazeTeachError, match=r"line 4: the order 'forward\.' looks like"):
        workload(saved(text.format("forward.")), *options)


def test_another_encoding_is_asked_for_not_guessed(saved):
    path = saved(CLEAN.replace("P0", "被験者"), "cp932")
    with pytest.raises(GazeTeachError, match="--encoding"):
        workload(path)
    assert workload(path, "--encoding", "cp932")["rows"][0]["participant"] == "被験者"


def test_a_workbook_with_a_title_merged_labels_and_stray_formatting(tmp_path, saved):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the mental state of the coffee machine"])
    sheet = book.create_sheet("Answers")
    for row in (["NASA-TLX"], HEADER, *([*a, *b] for a, b in zip(LABELS, RATINGS, strict=True))):
        sheet.append(row)
    for top in range(3, 19, 4):
        sheet.merge_cells(f"A{top}:A{top + 3}")
    sheet["XFD1048576"].number_format = "0.00"
    book.save(tmp_path / "tlx.xlsx")
    expected = workload(saved(CLEAN))
    assert workload(tmp_path / "tlx.xlsx") == expected

    book.copy_worksheet(sheet)
    book.save(tmp_path / "tlx.xlsx")
    with pytest.raises(GazeTeachError, match="choose one with --sheet"):
        workload(tmp_path / "tlx.xlsx")
    assert workload(tmp_path / "tlx.xlsx", "--sheet", "answers") == expected


def test_scale_and_direction_are_stated_and_a_short_scale_is_noticed(saved):
    path = saved(f"participant,{','.join(SCALES)}\na,1,1,1,20,1,1\nb,20,20,20,20,1,1\n")
    as_typed = workload(path)
    assert as_typed["effects"] == {}
    assert "--scale 1-20" in as_typed["notes"][0]
    assert workload(path, "--scale", "1-20", "--reverse", "Performance")["scores"] == [0, 50]


def test_dropping_an_incomplete_participant_names_them(saved):
    dropped = workload(saved(as_text([HEADER, *ROWS[:-1]])), "--drop-incomplete")
    assert dropped["incomplete"] == {"P3": ["hmd_ego/with"]}
    assert "P3 lacks" in dropped["notes"][0]
    without = workload(saved(as_text([HEADER, *ROWS[:-4]])))
    assert dropped["effects"] == without["effects"]


def test_real_answers_in_a_wide_table(data_dir):
    path = data_dir / "tlx/uta4/main_sheet_nasatlx.csv"
    ratings = pd.read_csv(path).iloc[:, 3:].to_numpy().reshape(-1, 6)
    options = ["--column", "participant=name", "--wide", "{device}_{scale}"]
    assert workload(path, *options)["scores"] == pytest.approx(ratings.mean(axis=1))
    stated = workload(path, *options, "--scale", "1-20", "--reverse", "performance")
    turned = np.where(np.arange(6) == 3, 21 - ratings, ratings)
    assert stated["scores"] == pytest.approx((turned.mean(axis=1) - 1) * 100 / 19)
    assert (len(stated["scores"]), stated["effects"]["device"]["df_error"]) == (62, 30)


def test_real_answers_with_semicolons_and_long_headings(data_dir):
    path = data_dir / "tlx/uta10/NASA_analises.csv"
    means = pd.read_csv(path, sep=";").dropna(how="all").iloc[:, 3:9].mean(axis=1)
    assert workload(path)["scores"] == pytest.approx(list(means))
    stated = workload(path, "--scale", "1-20", "--column", "device=Feature ID")
    assert stated["scores"] == pytest.approx(list((means - 1) * 100 / 19))
    assert (len(stated["scores"]), stated["effects"]["device"]["df_error"]) == (22, 10)


def test_a_studys_answers_follow_each_participants_own_order(tmp_path):
    folder = new_study(tmp_path, trials=1)
    level = {"wearable": 10, "hmd_ego": 30, "hmd_top_down": 60}
    for extra, participant in enumerate(("P01", "P02")):
        for block in (1, 2, 3):
            visit = Visit(folder, participant, block)
            visit.rate(*[level[visit.block.device] + extra] * 6)
    Visit(folder, "P01", 4).rate(50, 50)  # a form that is being filled in
    assert [(r["order"], r["device"], r["rtlx"]) for r in workload(tmp_path)["rows"]] == [
        *(("forward", device, rating) for device, rating in level.items()),
        *(("reversed", device, rating + 1) for device, rating in reversed(level.items())),
    ]
    (tmp_path / "P02/workload.json").write_text('{"1": {"mental": "seventy"}}')
    with pytest.raises(GazeTeachError, match=r"P02.*block 1.*'seventy'"):
        workload(tmp_path)


@given(st.text('=+-@\uff1d;,\t\r\n" a1(', min_size=1, max_size=8))
@settings(max_examples=200)
def test_no_exported_text_starts_a_cell_as_a_formula(text):
    written = csv_bytes(pd.DataFrame({"note": [text], "margin": [-1.5]})).decode("utf-8-sig")
    _, (note, margin) = csv.reader(io.StringIO(written, newline=""))
    assert (note.replace("'", ""), margin) == (text, "-1.5")
    # Also where the spreadsheet expects another separator, and so cuts the text apart.
    cells = [note]
    for separator in ";\t":
        rows = csv.reader(io.StringIO(written, newline=""), delimiter=separator)
        cells += [cell for row in rows for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@\uff1d")) for cell in cells)
