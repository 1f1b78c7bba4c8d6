// The lists and forms around the video. Whatever a person named is shown as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, text, ...children) {
  const made = document.createElement(tag);
  made.append(text, ...children);
  return made;
}

// "P01/block2_umi_with_trial03_attempt1" is "P01 · block 2 · trial 3", and "umi with".
export function described(name) {
  const parts = name.match(/^(.*)\/block(\d+)_(.*)_trial(\d+)_attempt\d+$/);
  if (!parts) return [name, ""];
  const [, who, block, condition, trial] = parts;
  return [`${who} · block ${block} · trial ${Number(trial)}`, condition.replaceAll("_", " ")];
}

const groupOf = ({ problem, reviewed, doubts }) =>
  problem ? "unreadable" : reviewed ? "reviewed" : doubts ? "doubtful" : "to review";

export function showQueue(queue, current, open) {
  const done = queue.trials.filter((trial) => trial.reviewed).length;
  const role = [queue.rater && `Second rater: ${queue.rater}`, queue.camera].filter(Boolean);
  $("title").textContent = queue.title;
  $("simulated").hidden = !queue.simulated;
  Object.assign($("role"), { textContent: role.join(" · "), hidden: !role.length });
  Object.assign($("progress"), { max: queue.trials.length || 1, value: done });
  $("count").textContent = `${done} of ${queue.trials.length} reviewed`;

  const groups = { recordings: [], doubtful: [], "to review": [], reviewed: [], unreadable: [] };
  const add = (group, name) => {
    const [title, detail] = described(name);
    const button = element("button", title, element("small", detail));
    Object.assign(button, { className: group, title: name, onclick: () => open(name) });
    button.ariaCurrent = name === current;
    groups[group].push(button);
  };
  for (const name of queue.recordings) add("recordings", name);
  for (const trial of queue.trials) add(groupOf(trial), trial.name);
  for (const line of queue.problems) {
    groups.unreadable.push(Object.assign(element("p", line), { className: "unreadable" }));
  }
  const filled = Object.entries(groups).filter(([, rows]) => rows.length);
  $("queue").replaceChildren(
    ...filled.flatMap(([group, rows]) => [element("h2", `${group} · ${rows.length}`), ...rows]),
  );
  $("queue").querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
}

export function showTrial(clip) {
  $("doubts").hidden = clip.reviewed || !(clip.doubts.length || clip.doubtfulFrames.length);
  const doubts = clip.doubts.length ? clip.doubts : ["The end effector is out of sight for a while"];
  $("doubt-list").replaceChildren(...doubts.map((doubt) => element("li", doubt)));
  $("doubtful").disabled = !clip.doubtfulFrames.length;
  $("undo").disabled = !clip.canUndo;
  $("redo").disabled = !clip.canRedo;
  $("reveal").disabled = !clip.reviewed;
  for (const button of document.querySelectorAll(".point")) {
    button.querySelector("small").textContent = clip.labels[button.dataset.point] ?? "";
  }
}

export function showScores(scores) {
  $("result").hidden = !scores;
  $("points").hidden = Boolean(scores);
  $("reveal").firstChild.textContent = scores ? "Hide gaze" : "Show gaze";
  const lines = (scores ?? []).map((score, n) => {
    const [phase, cue] = [["Pick", "target"], ["Place", "destination"]][n];
    const winner = { cue: `the ${cue}`, effector: "the end effector" }[score.verdict] ?? score.verdict;
    const means = `${Math.round(score.cue_mean_px)} px to the ${cue}, ${Math.round(score.effector_mean_px)} px to the end effector`;
    const detail = `${score.frames ? `${means}; ` : ""}coverage ${Math.round(100 * score.coverage)}%`;
    return element("p", `${phase}: ${winner}`, element("small", detail));
  });
  $("scores").replaceChildren(...lines);
}

export function fillCutForm(clip) {
  const fields = $("cut").elements;
  for (const [field, choices] of Object.entries(clip.choices)) {
    if (fields[field].length) continue;
    const option = (text, n) => (field === "trial" ? new Option(`${n + 1}. ${text}`, n + 1) : new Option(text));
    fields[field].append(...choices.map(option));
  }
  fields.participant.value = clip.participant || fields.participant.value;
  fields.participant.oninput = () => {
    const order = Object.entries(clip.enrolled).find(([id]) => id === fields.participant.value.toLowerCase());
    fields.order.disabled = Boolean(order);
    if (order) fields.order.value = order[1];
  };
  fields.participant.oninput();
}

export function readCutForm() {
  const fields = ["participant", "order", "device", "instruction", "trial"];
  return Object.fromEntries(fields.map((field) => [field, $("cut").elements[field].value.trim()]));
}
