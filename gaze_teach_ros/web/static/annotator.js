// The annotator. The server holds and saves everything; this page shows it and sends each change.

import { $, described, element, fillCutForm, readCutForm, showQueue, showScores, showTrial } from "./annotator-panels.js";
import { Timeline } from "./annotator-timeline.js";
import { POINTS, Video } from "./annotator-video.js";

const STOPPED = "The annotator has stopped, and that was not saved. Start it again; earlier work is safe.";

let queue = { trials: [], recordings: [] };
let clip = null;
let span = { start: null, end: null }; // of the trial being cut
let playing = null;
let work = Promise.resolve();
let waiting = 0;

const video = new Video($("video"), $("loupe"), {
  onShown() {
    const { frame } = video;
    $("position").textContent = `Frame ${frame} of ${clip.times.length - 1} · ${clip.times[frame].toFixed(2)} s`;
    timeline.showFrame(frame);
  },
  onClick(frame, [x, y]) {
    if (video.gaze) return complain("Hide the gaze to place points.");
    if (clip.points) edit({ action: "click", point: video.chosen, frame, x, y });
  },
  onProblem: complain,
});
const timeline = new Timeline($("track"), { onSeek: seek, onMark: setMark });
const marks = () => clip.marks ?? span;

function complain(text) {
  Object.assign($("problem"), { textContent: text.replace(/^./, (c) => c.toUpperCase()), hidden: !text });
}

async function ask(route, name = "", body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const answer = await fetch(`/api/${route}?${new URLSearchParams({ name })}`, options).catch(() => {
    throw new Error(STOPPED);
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

// Changes go one after another, each on top of the last, however fast they are made.
function inTurn(step) {
  document.body.ariaBusy = ++waiting > 0;
  work = work
    .then(() => complain(""))
    .then(step)
    .catch((error) => complain(error.message))
    .finally(() => (document.body.ariaBusy = --waiting > 0));
}

function show(next) {
  clip = next;
  video.gaze = null;
  showScores(null);
  document.body.dataset.kind = clip.points ? "trial" : "recording";
  $("name").textContent = described(clip.name).filter(Boolean).join(" · ");
  $("reviewed").hidden = !clip.reviewed;
  document.querySelectorAll(".set-mark").forEach((button, n) => {
    const mark = Object.keys(marks())[n];
    button.replaceChildren(mark, element("kbd", mark[0].toUpperCase()));
    button.onclick = () => setMark(mark, video.wanted);
  });
  if (clip.points) showTrial(clip);
  else fillCutForm(clip);
  video.set(clip);
  timeline.set(clip, marks());
}

async function open(name) {
  playing = null;
  span = { start: null, end: null };
  $("saved").textContent = "";
  history.replaceState(null, "", `#${encodeURIComponent(name)}`);
  showQueue(queue, name, choose);
  try {
    show(await ask("clip", name));
  } catch (error) {
    video.set((clip = null));
    delete document.body.dataset.kind;
    $("name").textContent = name;
    throw error;
  }
  ask("prepare", name, {}).catch(() => {}); // only saves time later
  await video.seek(clip.doubtfulFrames?.[0] ?? clip.marks?.grasp ?? 0);
}

const choose = (name) => inTurn(() => open(name));

async function refreshQueue() {
  queue = await ask("queue");
  showQueue(queue, clip?.name, choose);
  $("reveal").hidden = Boolean(queue.camera);
  const done = queue.trials.length > 0 && queue.trials.every((trial) => trial.reviewed);
  if (done) {
    const next = queue.camera ? "Every demonstration is saved." : "Next: gaze-teach report";
    const lines = queue.rater ? (await ask("agreement")).lines : [next];
    $("summary").replaceChildren(...lines.map((line) => element("p", line)));
  }
  $("done").hidden = !done;
}

function edit(change, then = () => {}) {
  const name = clip?.points && clip.name;
  if (!name) return;
  if (change.action !== "review") playing = null;
  inTurn(async () => {
    // A second press of Enter must not accept a trial that nobody has seen yet.
    if (name !== clip?.name) return;
    const wasReviewed = clip.reviewed;
    $("saved").textContent = "Saving…";
    try {
      show(await ask("edit", name, { ...change, revision: clip.revision }));
    } catch (error) {
      $("saved").textContent = "Not saved";
      show(await ask("clip", name).catch(() => clip));
      throw error;
    }
    if (clip.reviewed !== wasReviewed) await refreshQueue();
    await then();
    $("saved").textContent = "Saved";
  });
}

function setMark(mark, frame) {
  if (clip.points) return edit({ action: "mark", mark, frame });
  span = { ...span, [mark]: frame };
  timeline.set(clip, span);
}

function seek(frame) {
  playing = null;
  video.seek(frame);
}

async function play() {
  if (playing) return (playing = null);
  const { times } = clip;
  const turn = (playing = {});
  let frame = video.wanted < times.length - 1 ? video.wanted : 0;
  const zeroMs = performance.now() - 1000 * times[frame];
  $("play").textContent = "Pause";
  while (playing === turn) {
    while (frame < times.length - 1 && zeroMs + 1000 * times[frame + 1] <= performance.now()) frame++;
    if (frame !== video.wanted) await video.seek(frame);
    if (frame === times.length - 1 && playing === turn) playing = null;
    await new Promise(requestAnimationFrame);
  }
  if (!playing) $("play").textContent = "Play";
}

function choosePoint(name) {
  video.chosen = name;
  for (const button of document.querySelectorAll(".point")) button.ariaPressed = button.dataset.point === name;
  video.draw();
}

const actions = {
  play,
  back: (event) => seek(video.wanted - (event.shiftKey ? 10 : 1)),
  forward: (event) => seek(video.wanted + (event.shiftKey ? 10 : 1)),
  undo: () => edit({ action: "undo" }),
  redo: () => edit({ action: "redo" }),
  doubtful: () => seek(clip.doubtfulFrames.find((n) => n > video.wanted) ?? clip.doubtfulFrames[0]),
  hide() {
    edit({ action: "hide", point: video.chosen, frame: video.wanted });
    seek(video.wanted + 1);
  },
  accept: () =>
    edit({ action: "review" }, () => {
      const next = queue.trials.find((trial) => !trial.reviewed && !trial.problem);
      return next && open(next.name);
    }),
  reveal: () =>
    inTurn(async () => {
      const result = video.gaze ? null : await ask("result", clip.name);
      video.gaze = result?.gaze;
      showScores(result?.scores);
      video.draw();
    }),
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
for (const button of document.querySelectorAll(".point")) button.onclick = () => choosePoint(button.dataset.point);

$("cut").onsubmit = (event) => {
  event.preventDefault();
  if (span.start === null || span.end === null) return complain("Mark the trial's start and its end first.");
  const cut = { ...readCutForm(), first_frame: span.start, last_frame: span.end };
  inTurn(async () => {
    if (span.start === null) return; // pressed twice
    $("saved").textContent = "Cutting…";
    const answer = await ask("cut", clip.name, cut).finally(() => ($("saved").textContent = ""));
    span = { start: null, end: null };
    show(answer);
    const { trial } = $("cut").elements;
    trial.selectedIndex = (trial.selectedIndex + 1) % trial.length;
    await refreshQueue();
    $("saved").textContent = `Saved ${described(answer.made)[0]}`;
  });
};

const KEYS = { " ": "play", arrowleft: "back", arrowright: "forward", d: "doubtful", h: "hide", enter: "accept", v: "reveal" };

// After a click with the mouse, Enter and Space must be the page's keys again, not that button's.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const presses = event.target.matches("button") && [" ", "enter"].includes(key);
  if (!clip || presses || event.altKey || event.target.matches("input, select")) return;
  const held = event.ctrlKey || event.metaKey;
  const id = held ? { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key] : KEYS[key];
  const mark = Object.keys(marks()).find((name) => name[0] === key);
  if (id) {
    const usable = $(id).offsetParent && !$(id).disabled && !(event.repeat && id === "accept");
    if (usable) actions[id](event);
  } else if (held) return;
  else if (mark) setMark(mark, event.shiftKey ? null : video.wanted);
  else if (POINTS[key - 1]) choosePoint(POINTS[key - 1]);
  else if (key === "home" || key === "end") seek(key === "home" ? 0 : Infinity);
  else return;
  event.preventDefault();
});
addEventListener("beforeunload", (event) => waiting && event.preventDefault());

choosePoint(POINTS[0]);
inTurn(async () => {
  await refreshQueue();
  const names = [...queue.trials.map((trial) => trial.name), ...queue.recordings];
  await open(names.find((name) => `#${encodeURIComponent(name)}` === location.hash) ?? names[0]);
});
