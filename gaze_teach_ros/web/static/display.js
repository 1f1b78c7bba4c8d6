// What the participant sees: the study's own words, and the NASA-TLX form.
import { byId, fill, make } from "./elements.js";
import { connect, post } from "./link.js";

const handedIn = new Set();
const unsaved = new Set(); // sliders that the server's older value must not move
let view = null;
let saving = Promise.resolve();

const isComplete = (form) => Object.keys(view.questionnaire.scales).every((name) => name in form.answers);

function draw() {
  document.documentElement.lang = view.language;
  const form = view.questionnaire?.forms.find((each) => !(handedIn.has(each.block) && isComplete(each)));
  Object.assign(byId("prompt"), { hidden: Boolean(form), className: view.is_instruction ? "instruction" : "" });
  if (byId("prompt").textContent !== view.prompt) byId("prompt").textContent = view.prompt;
  byId("form").hidden = !form;
  if (!view.questionnaire) handedIn.clear();
  if (form) drawForm(form);
}

function drawForm(form) {
  const { hint, done, scales } = view.questionnaire;
  byId("title").textContent = form.title;
  byId("hint").textContent = hint;
  fill(byId("scales"), Object.entries(scales).map((scale) => [form.block, ...scale]), makeScale);
  for (const slider of byId("scales").querySelectorAll("input")) {
    if (!unsaved.has(slider)) showRating(slider, form.answers[slider.name], "✓ ");
  }
  Object.assign(byId("done"), { textContent: done, disabled: !isComplete(form) });
  byId("done").onclick = () => {
    handedIn.add(form.block);
    draw();
  };
}

function showRating(slider, rating, sign = "") {
  slider.classList.toggle("unanswered", rating === undefined);
  slider.value = rating ?? 50;
  slider.ariaValueText = rating ?? "–";
  slider.parentElement.querySelector("output").value = rating === undefined ? "" : `${sign}${rating}`;
}

function makeScale([block, scale, { name, question, low, high }]) {
  const slider = make("input", { type: "range", min: 0, max: 100, name: scale, ariaLabel: name });
  slider.oninput = () => {
    unsaved.add(slider);
    showRating(slider, +slider.value);
  };
  // A click on the hidden thumb, or a drag back to the start, changes nothing but is an answer.
  slider.onchange = slider.onclick = () => {
    slider.oninput();
    const rating = +slider.value;
    saving = saving.then(() => save(slider, { block, scale, rating }));
  };
  return make("div", { className: "scale card" },
    make("p", {}, make("strong", {}, name), make("span", { className: "muted" }, question)),
    make("div", {}, slider, make("div", { className: "ends" }, make("span", {}, low), make("output"), make("span", {}, high))));
}

async function save(slider, answer) {
  try {
    await post("/display/answer", answer);
    byId("problem").textContent = "";
    const form = view.questionnaire?.forms.find(({ block }) => block === answer.block);
    if (form) form.answers[answer.scale] = answer.rating;
  } catch (error) {
    byId("problem").textContent = `▲ ${error.message}`;
  }
  if (+slider.value === answer.rating) unsaved.delete(slider);
  draw();
}

byId("full-screen").onclick = () => document.documentElement.requestFullscreen();
connect("/display/live", {
  onState(state) {
    view = state;
    draw();
  },
  // An instruction must not outstay a dead run.
  onLost() {
    if (!view) return;
    view = { ...view, prompt: view.is_over ? view.prompt : "", questionnaire: null };
    draw();
  },
});
