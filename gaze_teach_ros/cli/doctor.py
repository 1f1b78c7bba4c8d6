"""`gaze-teach doctor`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gaze_teach_ros.cli import options

_MARKS = ("ok", "WARN", "FAIL")


def doctor(
    context: typer.Context,
    condition: options.Condition = "",
    study: options.Study = "",
    out: options.Out = None,
    rig: options.Rig = None,
    address: options.Address = "",
    pedal: options.Pedal = "",
    glasses: options.Glasses = True,
    port: options.Port = None,
    listen: options.Listen = "127.0.0.1",
    sim: options.Sim = False,
    press: Annotated[
        bool | None, Option(help="Ask for a press of the pedal [default: in a terminal].")
    ] = None,
    capture: Annotated[
        Path | None, Option(help="A new folder for 5 s of what each device sends, unparsed.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Check devices, permissions, ports, disk and configuration, and name each cure."""
    request = options.request_of(context)
    from gaze_teach_ros.bringup.doctor.examination import examine
    from gaze_teach_ros.health import Level

    def prompt(text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    asks = sys.stdin.isatty() and not as_json if press is None else press
    if capture:
        capture.mkdir(parents=True)
    findings = []
    for found in examine(request, prompt if asks else None, capture):
        findings.append(found)
        if not as_json:
            print(f"{_MARKS[found.level]:<5} {found.name:<15} {found.message}", flush=True)
    failed = [found.name for found in findings if found.level == Level.ERROR]
    if as_json:
        checks = [
            {"name": each.name, "level": each.level.name.lower(), "message": each.message}
            for each in findings
        ]
        print(json.dumps({"ok": not failed, "checks": checks}))
    else:
        print(f"Not ready: {', '.join(failed)}." if failed else "Ready.")
    raise typer.Exit(bool(failed))


COMMANDS = (doctor,)
