// What a console asks of the operator, and tells them.
import { byId, make } from "./elements.js";

export const dialog = make("dialog", { id: "dialog" },
  make("form", { method: "dialog" },
    make("p", { id: "question" }),
    make("input", { id: "answer", type: "text", maxLength: 2000, autocomplete: "off", ariaLabel: "Answer" }),
    make("p", { id: "escape", className: "muted" }, "Esc stops the arms, here too."),
    make("div", { className: "row" },
      make("button", { id: "cancel", type: "button", onclick: () => dialog.close() }, "Cancel"),
      make("button", { id: "confirm", className: "primary", value: "yes" }))));
const refusal = make("p", { id: "refusal", role: "alert", hidden: true });
let refusalTimer;
document.body.append(refusal, dialog);

// Resolves to what was typed, or to null on a cancel.
export function ask(question, confirmation, typed) {
  byId("question").textContent = question;
  byId("confirm").textContent = confirmation;
  Object.assign(byId("answer"), { hidden: !typed, required: typed, value: "" });
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    // The last dialog's close event can arrive after this one has opened.
    dialog.onclose = () => dialog.open || resolve(dialog.returnValue === "yes" ? byId("answer").value : null);
  });
}

export async function askIfHandsAreClear() {
  const answer = await ask("The arms will move. Are all hands clear?", "Hands are clear", false);
  return answer === null ? null : { hands_clear: true };
}

export function showRefusal(error) {
  Object.assign(refusal, { hidden: false, textContent: `▲ Not done: ${error.message}` });
  clearTimeout(refusalTimer);
  refusalTimer = setTimeout(() => (refusal.hidden = true), 6000);
}
