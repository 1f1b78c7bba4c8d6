// Draws the console's panels from the server's state.
import { byId, fill, make, say } from "./elements.js";
import { alertsFrom, drawAlerts, drawGauges } from "./health.js";

export const KEYS = {
  c: "calibrate", v: "check", n: "next", t: "step", g: "grasp", l: "release", e: "end",
  y: "success", f: "failure", r: "redo", k: "skip", o: "note", s: "teach", a: "engage", p: "park",
};
const NEXT_BLOCK_MS = 60000;
const STATUSES = {
  "to come": ["", "muted"], recording: ["●", ""], completed: ["✓", "good"], success: ["✓", "good"],
  failure: ["✕", "poor"], timeout: ["▲", "poor"], "to redo": ["↻", "poor"], skipped: ["–", "muted"],
};

export function drawPanels(view, chosenTrial) {
  say("participant", view.participant);
  say("study", view.study);
  say("displays", view.displays ? "(open)" : "(not open)");
  byId("simulated").hidden = !view.simulated;
  byId("below").hidden = !view.has_gaze;
  fill(byId("blocks"), view.blocks, blockPill);
  drawGauges(view.gauges);
  fill(byId("object"), view.objects, (name) => make("option", {}, name));
  fill(byId("log"), view.log, ({ ms, text }) =>
    make("li", {}, make("time", {}, new Date(ms).toTimeString().slice(0, 8)), text));
  drawStep(view);
  drawTrials(view, chosenTrial);
  byId("arms").hidden = !view.arms.state;
  say("arm-state", `Arms: ${view.arms.state}`);
  say("arm-message", view.arms.message);
  for (const button of document.querySelectorAll("[data-action]:not(#buttons *)")) {
    button.disabled = !view.actions.includes(button.dataset.action);
  }
  drawAlerts(view.participant, alertsOf(view));
}

export function drawOffline(view, offlineMs) {
  const over = view?.state === "closed" && !(view.more_blocks && offlineMs > NEXT_BLOCK_MS);
  let alert = { level: "error", text: "No connection to the run. Look at its terminal." };
  if (over) {
    const text = view.more_blocks ? "Starting the next block…" : "The run is over. Everything is saved.";
    alert = { level: "ok", text };
  }
  drawAlerts(view?.participant ?? "Console", [alert]);
  fill(byId("buttons"), [], String);
  for (const button of document.querySelectorAll("[data-action]")) button.disabled = true;
}

function blockPill({ number, device, instruction, status }) {
  const label = status === "current" ? `Block ${number}: ${device}, ${instruction}` : `${number} ${device}`;
  const properties = { className: status === "current" ? status : "", title: `${instruction}: ${status}` };
  return make("li", properties, status === "done" ? `✓ ${label}` : label);
}

function drawStep({ step, state, prompt, form, unparked }) {
  if (!step) return;
  byId("step").className = `card ${state}`;
  say("title", step.title);
  const answers = form.asked ? ` Questionnaire: ${form.given} of ${form.asked} answered.` : "";
  say("advice", step.advice + answers + (unparked ? " Then stop the arms, and park them." : ""));
  say("prompt", form.asked ? "" : prompt);
  fill(byId("buttons"), step.buttons, ([action, label], index) => {
    const key = Object.keys(KEYS).find((each) => KEYS[each] === action);
    const button = make("button", { className: index ? "" : "primary" }, label, make("kbd", {}, key.toUpperCase()));
    button.dataset.action = action;
    return button;
  });
}

function drawTrials({ trials, trial }, chosenTrial) {
  say("chosen", chosenTrial ? `· the buttons mean trial ${chosenTrial}` : "");
  const rows = trials.map((row) => ({ ...row, next: row.number === trial, chosen: row.number === chosenTrial }));
  const changed = fill(byId("trials"), rows, ({ number, task, status, attempts, next, chosen }) => {
    const [sign, className] = STATUSES[status];
    const text = `${sign} ${status}${attempts > 1 ? `, attempt ${attempts}` : ""}`;
    const button = make("button", { className: next ? "next" : "", ariaPressed: chosen },
      make("span", { className: "muted" }, number), make("span", {}, task), make("span", { className }, text));
    button.dataset.trial = number;
    return make("li", {}, button);
  });
  if (changed && !chosenTrial) byId("trials").querySelector(".next")?.scrollIntoView({ block: "nearest" });
}

function alertsOf({ gauges, trouble, obstacle, arms }) {
  const alerts = alertsFrom(gauges);
  if (arms.state === "stopped") alerts.unshift({ level: "error", text: `The arms are stopped: ${arms.message}` });
  if (trouble) alerts.push({ level: "warn", text: trouble });
  if (obstacle) alerts.push({ level: "warn", text: `No trial can start: ${obstacle}` });
  return alerts;
}
