"""The annotator's routes. Gaze and verdicts leave the server only once a trial is reviewed."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from aiohttp import web
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from gaze_teach_ros.annotation import correct
from gaze_teach_ros.annotation.agreement import agreement
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.cut import Cut
from gaze_teach_ros.annotation.store import POINTS, listed
from gaze_teach_ros.annotation.workbench import Workbench
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.events import CUT_FROM, Kind
from gaze_teach_ros.web.server import Handler, PageServer, page

Body = TypeVar("Body")
Json = dict[str, Any]
_PointName = Literal["target", "destination", "effector"]


class _Edit(BaseModel):
    revision: str


class _Click(_Edit):
    action: Literal["click"]
    point: _PointName
    frame: int
    x: float
    y: float


class _Hide(_Edit):
    action: Literal["hide"]
    point: _PointName
    frame: int


class _Mark(_Edit):
    action: Literal["mark"]
    mark: Literal["grasp", "release"]
    frame: int | None


class _Plain(_Edit):
    action: Literal["review", "undo", "redo"]


_EDITS: TypeAdapter[_Click | _Hide | _Mark | _Plain] = TypeAdapter(
    Annotated[_Click | _Hide | _Mark | _Plain, Field(discriminator="action")]
)


class Annotator:
    def __init__(self, bench: Workbench, server: PageServer) -> None:
        self._bench = bench
        server.app.add_routes(
            [
                web.get("/", page("annotator.html")),
                web.get("/api/queue", _route(self._queue)),
                web.get("/api/agreement", _route(self._agreement)),
                web.get("/api/clip", _route(self._clip)),
                web.get("/api/frame", _route(self._frame)),
                web.get("/api/result", _route(self._result)),
                web.post("/api/prepare", _route(self._prepare)),
                web.post("/api/edit", _route(self._edit)),
                web.post("/api/cut", _route(self._cut)),
            ]
        )

    def _queue(self, _name: str, _body: bytes) -> Json:
        bench = self._bench
        return {
            "title": bench.base.name,
            "simulated": bool(bench.frozen and bench.frozen.simulated),
            "rater": bench.rater,
            "camera": bench.camera,
            "trials": [{"name": name, **asdict(each)} for name, each in bench.queue().items()],
            "recordings": list(bench.recordings),
            "problems": bench.problems,
        }

    def _agreement(self, _name: str, _body: bytes) -> Json:
        bench = self._bench
        if not bench.rater or not all(each.reviewed for each in bench.queue().values()):
            raise GazeTeachError("agreement is shown once a second rater has done their sample")
        found = agreement(bench.trials.values(), bench.rater, bench.camera, bench.min_coverage)
        return {"lines": found.lines()}

    def _clip(self, name: str, _body: bytes = b"") -> Json:
        bench, clip = self._bench, self._bench.video(name).clip
        stamps_ns = clip.stamps_ns[clip.span]
        shared = {
            "name": name,
            "size": clip.size_px,
            "times": np.round((stamps_ns - stamps_ns[:1]) / 1e9, 3).tolist(),
        }
        if name in bench.recordings:
            return shared | self._recording(clip)
        annotation, revision = bench.annotation(name)
        return shared | {
            "revision": revision,
            "labels": _labels(clip),
            "points": {point: listed(annotation.points(point)) for point in POINTS},
            "sources": annotation.sources,
            "marks": {
                "grasp": annotation.frame_at(annotation.grasp_ns),
                "release": annotation.frame_at(annotation.release_ns),
            },
            "reviewed": annotation.reviewed,
            "corrections": annotation.corrections,
            "doubts": annotation.doubts,
            "doubtfulFrames": annotation.doubtful_frames,
            "canUndo": bool(bench.histories[name].earlier),
            "canRedo": bool(bench.histories[name].undone),
        }

    def _recording(self, clip: Clip) -> Json:
        if self._bench.folder is None or self._bench.frozen is None:
            raise GazeTeachError("this recording is in no study: start again with --study NAME")
        study, journals = self._bench.frozen.study, self._bench.folder.journals()
        cuts = {}
        for participant, journal in journals.items():
            ends_ns = {e.bag: e.stamp_ns for e in journal.events if e.kind == Kind.END}
            for start in journal.events:
                if start.kind == Kind.START and start.text == CUT_FROM + clip.bag.name:
                    span = np.searchsorted(
                        clip.stamps_ns, [start.stamp_ns, ends_ns.get(start.bag, 0)]
                    )
                    cuts[participant, start.block, start.trial] = span.tolist()
        return {
            "cuts": list(cuts.values()),
            "participant": "" if clip.bag.parent == self._bench.base else clip.bag.parent.name,
            "enrolled": {name.lower(): journal.order for name, journal in journals.items()},
            "choices": {
                "order": list(study.orders),
                "device": list(study.devices),
                "instruction": list(study.instructions),
                "trial": [study.trial_text(trial) for trial in study.trials],
            },
        }

    def _frame(self, name: str, number: bytes) -> bytes:
        clip = self._bench.video(name).clip
        if not (number.isdigit() and len(number) < 10 and int(number) < len(clip.span)):
            raise GazeTeachError("there is no such frame")
        return clip.jpeg(clip.span[int(number)])

    def _result(self, name: str, _body: bytes) -> Json:
        annotation, _ = self._bench.annotation(name)
        if not annotation.reviewed:
            raise GazeTeachError("gaze is hidden while points are placed: accept the trial first")
        scores = [
            {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in vars(s).items()}
            for s in annotation.scores(self._bench.min_coverage)
        ]
        return {"gaze": listed(annotation.gaze), "scores": scores}

    def _prepare(self, name: str, _body: bytes) -> Json:
        """Does now what the first correction would wait for."""
        return {"frames": len(self._bench.video(name).seen) if name in self._bench.trials else 0}

    def _edit(self, name: str, body: bytes) -> Json:
        bench, edit = self._bench, _parse(_EDITS, body)
        video, change = bench.video(name), bench.change
        if isinstance(edit, _Click):
            at = (edit.point, edit.frame, np.array([edit.x, edit.y]))
            change(name, edit.revision, lambda old: correct.click(old, video, *at))
        elif isinstance(edit, _Hide):
            change(name, edit.revision, lambda old: correct.hide(old, edit.point, edit.frame))
        elif isinstance(edit, _Mark):
            to = (edit.mark, edit.frame)
            change(name, edit.revision, lambda old: correct.move_mark(old, video, *to))
        elif edit.action == "review":
            bench.review(name, edit.revision)
        else:
            bench.step_back(name, edit.revision, redo=edit.action == "redo")
        return self._clip(name)

    def _cut(self, name: str, body: bytes) -> Json:
        made = self._bench.cut(name, _parse(TypeAdapter(Cut), body))
        return self._clip(name) | {"made": made}


def _labels(clip: Clip) -> dict[str, str]:
    if (start := clip.trial.event(Kind.START)) is None or clip.setup is None:
        return {}
    labels = {name: thing.label for name, thing in clip.setup.study.objects.items()}
    return {
        "target": labels.get(start.target, start.target),
        "destination": labels.get(start.destination, start.destination),
        "effector": clip.setup.effector,
    }


def _parse(adapter: TypeAdapter[Body], body: bytes) -> Body:
    try:
        return adapter.validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise GazeTeachError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _route(work: Callable[[str, bytes], Json | bytes]) -> Handler:
    """`work` gets the clip's name, and the body or else the frame's number. It may take long."""

    async def handle(request: web.Request) -> web.StreamResponse:
        detail = await request.read() or request.query.get("frame", "").encode(errors="replace")
        try:
            answer = await asyncio.to_thread(work, request.query.get("name", ""), detail)
        except OSError as error:
            raise GazeTeachError(f"{error.filename or 'the disk'}: {error.strerror}") from None
        if isinstance(answer, bytes):
            return web.Response(body=answer, content_type="image/jpeg")
        return web.json_response(answer)

    return handle
