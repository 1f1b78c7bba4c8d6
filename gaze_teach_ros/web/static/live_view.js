// The console's picture: asking for frames, the distances, and teaching a colour by a click.
import { byId } from "./elements.js";
import { post } from "./link.js";
import { Scene } from "./scene.js";

const STALE_MS = 2500;
const REST_MS = 50; // about 12 pictures a second, since this browser may share a PC with the arms
const scene = new Scene(byId("scene"));
const reveal = byId("reveal").firstElementChild;
let socket = null;
let teaching = false;
let staleness;

function askForPicture() {
  if (socket?.readyState === WebSocket.OPEN && !teaching && !document.hidden) {
    socket.send(reveal.checked ? "scores" : "picture");
  }
}

export function attach(opened) {
  socket = opened;
  askForPicture();
}

export async function showPicture(message) {
  if (teaching) return;
  try {
    showScores((await scene.show(message)).scores);
    byId("no-picture").hidden = true;
    clearTimeout(staleness);
    staleness = setTimeout(showStale, STALE_MS);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error; // else a damaged frame
  }
  setTimeout(askForPicture, REST_MS);
}

function showStale() {
  Object.assign(byId("no-picture"), { hidden: teaching, textContent: "No live picture" });
}

function showScores(scores) {
  const px = (value) => (value === null ? "–" : `${value} px`);
  const mean = (name, { verdict, cue_px, effector_px }) =>
    `${name}: ${verdict}${cue_px === null ? "" : ` (${cue_px} / ${effector_px} px)`}`;
  let text = reveal.checked ? "" : "Distances are hidden, so that they cannot sway a redo.";
  if (reveal.checked && scores?.phase) {
    const now = `To the cue ${px(scores.cue_px)} · to the end effector ${px(scores.effector_px)}`;
    const first = scores.phase === "idle" ? "Between trials" : `${now} · ${scores.phase}`;
    text = `${first}\n${mean("Pick", scores.pick)} · ${mean("Place", scores.place)}`;
  }
  byId("scores").textContent = text;
}

export function revealScores(wanted = !reveal.checked) {
  reveal.checked = wanted;
  showScores(null);
}

// The picture stands still meanwhile, since the wearer's head does not.
export function setTeaching(wanted) {
  if (wanted === teaching || (wanted && !scene.jpeg)) return;
  teaching = wanted;
  document.body.classList.toggle("teaching", teaching);
  byId("teaching").hidden = !teaching;
  byId("taught").textContent = "";
  if (teaching) scene.clear();
  askForPicture();
}

async function teach(click) {
  if (!teaching) return;
  const [x_px, y_px] = scene.pixelAt(click).map(Math.floor);
  const query = new URLSearchParams({ name: byId("object").value, x_px, y_px });
  scene.clear();
  try {
    for (const outline of await post(`/console/teach?${query}`, scene.jpeg)) {
      scene.stroke(outline, "#fff", 0.7);
    }
    byId("taught").textContent = "✓ Taught, from the next trial on. All of that colour is outlined.";
  } catch (error) {
    byId("taught").textContent = `✕ ${error.message}`;
  }
}

byId("scene").onclick = teach;
byId("stop-teaching").onclick = () => setTeaching(false);
reveal.onchange = () => revealScores(reveal.checked);
document.addEventListener("visibilitychange", askForPicture);
