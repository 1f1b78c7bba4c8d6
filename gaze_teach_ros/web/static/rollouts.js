// The console of an evaluation on the robot. The server holds all state.
import { byId, fill, make, say } from "./elements.js";
import { alertsFrom, drawAlerts, drawGauges } from "./health.js";
import { connect, post } from "./link.js";
import { ask, askIfHandsAreClear, dialog, showRefusal } from "./prompts.js";
import { Scene } from "./scene.js";

const BUTTONS = {
  home: ["To the start", "h"], engage: ["Teleoperate the grasp", "a"], arm: ["Arm the rollout", "a"],
  success: ["Success", "y"], failure: ["Failure", "f"], redo: ["Redo", "r"],
  park: ["Park", "p"], finish: ["Finish", "e"],
};
const MOVES = ["home", "engage", "arm", "park"];
const STALE_MS = 1500;
const REST_MS = 50;
const scene = new Scene(byId("scene"));
let view = null;
let socket = null;
let staleness;

function onState(state) {
  if (state.place !== view?.place) dialog.close(); // its question no longer stands
  view = state;
  document.body.classList.remove("offline");
  say("number", `Rollout ${view.rollout} of ${view.total}`);
  say("finished", `${view.finished} finished`);
  Object.assign(byId("progress"), { max: view.total, value: view.finished });
  byId("simulated").hidden = !view.simulated;
  byId("step").className = `card ${view.state}`;
  say("title", view.title + (view.state === "running" ? `: ${Math.ceil(view.remaining_s)} s left` : ""));
  for (const id of ["advice", "table", "rule"]) say(id, view[id]);
  say("note", view.note.replace(/^./, (first) => first.toUpperCase()));
  say("arm-state", `Arms: ${view.arms}`);
  say("countdown", String(Math.ceil(view.remaining_s)));
  byId("countdown").hidden = view.state !== "countdown";
  drawButtons();
  drawGhost();
  drawGauges(view.gauges);
  const alerts = alertsFrom(view.gauges);
  if (view.obstacle && !alerts.length) alerts.push({ level: "warn", text: `No rollout can start: ${view.obstacle}` });
  drawAlerts("Rollouts", alerts);
}

function drawButtons() {
  const judging = view.state === "verdict";
  const offered = view.actions.filter((action) => action in BUTTONS).map((action) => [action, judging]);
  fill(byId("buttons"), offered, ([action], index) => {
    const [label, key] = BUTTONS[action];
    const text = (!judging && { redo: "Redo the last", failure: "Count it as a failure" }[action]) || label;
    // Neither verdict may look like the expected one.
    const button = make("button", { className: index || judging ? "" : "primary" }, text, make("kbd", {}, key.toUpperCase()));
    Object.assign(button.dataset, { action, key });
    return button;
  });
}

function drawGhost() {
  const ghost = byId("ghost");
  const source = `/console/ghost?${view.ghost}`;
  if (view.ghost && ghost.getAttribute("src") !== source) ghost.src = source;
  ghost.hidden = byId("ghost-strength").parentElement.hidden = !view.ghost;
}

function onLost() {
  document.body.classList.add("offline");
  dialog.close();
  fill(byId("buttons"), [], String);
  const over = { level: "ok", text: "The run is over. Everything is saved." };
  const lost = { level: "error", text: "No connection to the run. Look at its terminal." };
  drawAlerts("Rollouts", [view?.state === "closed" ? over : lost]);
}

function askForPicture() {
  if (socket?.readyState === WebSocket.OPEN && !document.hidden) socket.send("picture");
}

async function showPicture(message) {
  try {
    const { gaze } = await scene.show(message);
    if (gaze && byId("show-gaze").checked) scene.drawPredictedGaze(gaze);
    byId("no-picture").hidden = true;
    clearTimeout(staleness);
    staleness = setTimeout(() => (byId("no-picture").hidden = false), STALE_MS);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error; // else a damaged frame
  }
  setTimeout(askForPicture, REST_MS);
}

// Resolves to the rest of the request, or to null if the operator thinks better of it.
async function details(action) {
  if (MOVES.includes(action)) return askIfHandsAreClear();
  if (action === "finish" && view.arms !== "parked") {
    return (await ask("The arms are not parked, and will hold where they are.", "Finish anyway", false)) === null ? null : {};
  }
  if (action === "failure" && view.state !== "verdict") {
    return (await ask("Only if the policy itself is at fault, as when it is too slow.", "It failed", false)) === null ? null : {};
  }
  if (action !== "redo") return {};
  const text = await ask("Why must it be redone? The report lists the reason.", "Redo it", true);
  return text === null ? null : { text };
}

async function act(action) {
  const { place } = view;
  const rest = await details(action);
  if (rest) await post("/console/action", { action, place, ...rest }).catch(showRefusal);
}

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-action]");
  // The second click of a double one would land on the next step's button.
  if (!button || (detail > 1 && button.dataset.action !== "stop")) return;
  button.blur();
  act(button.dataset.action);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && view) return act("stop");
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
  const button = [...byId("buttons").children].find(({ dataset }) => dataset.key === event.key.toLowerCase());
  if (button) event.preventDefault();
  button?.click();
});

byId("ghost-strength").oninput = ({ target }) => (byId("ghost").style.opacity = target.value);
document.addEventListener("visibilitychange", askForPicture);
connect("/console/live", {
  onOpen(opened) {
    socket = opened;
    askForPicture();
  },
  onState, onBinary: showPicture, onLost,
});
