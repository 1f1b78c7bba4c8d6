// The operator's console: turns clicks and keys into actions. The server holds all state.
import { byId } from "./elements.js";
import { connect, post } from "./link.js";
import { attach, revealScores, setTeaching, showPicture } from "./live_view.js";
import { drawOffline, drawPanels, KEYS } from "./panels.js";
import { ask, askIfHandsAreClear, dialog, showRefusal } from "./prompts.js";

// One button takes another's place, so a double click would otherwise do two steps.
const LOCKOUT_MS = 500;
const ABOUT_A_TRIAL = ["success", "failure", "redo", "skip", "note"];
let view = null;
let chosenTrial = 0;
let heardMs = 0;

function onState(state) {
  if (["study", "participant", "blind"].some((key) => state[key] !== view?.[key])) revealScores(!state.blind);
  heardMs = performance.now();
  view = state;
  document.body.classList.remove("offline");
  byId("escape").hidden = !view.arms.state;
  if (!view.actions.includes("teach")) setTeaching(false);
  drawPanels(view, chosenTrial);
}

function onLost() {
  document.body.classList.add("offline");
  chosenTrial = 0;
  dialog.close(); // or its answer would go to the next run
  drawOffline(view, performance.now() - heardMs);
}

// Resolves to the rest of the request, or to null if the operator thinks better of it.
async function details(action) {
  // The trial is settled now: the participant may have gone on by the time the reason is typed.
  const trial = chosenTrial || (action === "skip" ? view.trial : view.last_trial);
  const { given, asked } = view.form;
  if (action === "engage" || action === "park") return askIfHandsAreClear();
  const undone = [
    given < asked && `The participant has answered ${given} of ${asked} questions.`,
    view.unparked && "The arms are not parked, so the leaders will stay stiff.",
  ].filter(Boolean);
  if (action === "next" && view.state === "review" && undone.length) {
    return (await ask(undone.join(" "), "Finish anyway", false)) === null ? null : {};
  }
  if (!ABOUT_A_TRIAL.includes(action) || (view.state === "proficiency" && action !== "note")) return {};
  if (action === "success" || action === "failure") return { trial };
  const question = action === "note" ? `Note${trial ? ` on trial ${trial}` : ""}` : `Why ${action} trial ${trial}?`;
  const text = await ask(question, { note: "Save note", redo: "Redo it", skip: "Skip it" }[action], true);
  return text === null ? null : { text, trial };
}

async function act(action) {
  if (action === "teach") return setTeaching(true);
  const { place } = view;
  const rest = action === "stop" ? {} : await details(action);
  if (!rest) return;
  try {
    await post("/console/action", { action, place, ...rest });
    if (rest.trial) choose(0);
  } catch (error) {
    showRefusal(error);
  }
}

function choose(trial) {
  chosenTrial = trial;
  drawPanels(view, chosenTrial);
}

function lockOut() {
  byId("buttons").inert = true;
  setTimeout(() => (byId("buttons").inert = false), LOCKOUT_MS);
}

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-action], [data-trial]");
  if (!button) return;
  if (detail) button.blur(); // or the space bar would press it again
  if (button.dataset.trial) return choose(chosenTrial === +button.dataset.trial ? 0 : +button.dataset.trial);
  if (button.matches("#buttons .primary")) lockOut();
  act(button.dataset.action);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && view?.arms.state) return act("stop");
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (dialog.open || event.target.matches("select")) return;
  const key = event.key.toLowerCase();
  if (key === "d") return revealScores();
  const button = document.querySelector(`[data-action="${KEYS[key]}"]:enabled:not([inert] *)`);
  if (button) event.preventDefault();
  button?.click();
});

connect("/console/live", { onOpen: attach, onState, onBinary: showPicture, onLost });
