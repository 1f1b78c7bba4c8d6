// The strip under the video: phases, each point's frames, and two marks that can be dragged.

import { POINTS, colour, fitted } from "./annotator-video.js";

const BAND = { top: 24, height: 22 };
const LANE = { top: 54, step: 14, height: 6 };

export class Timeline {
  #clip = null;
  #marks = {};

  constructor(track, { onSeek, onMark }) {
    this.track = track;
    this.canvas = track.querySelector("canvas");
    this.handles = [...track.querySelectorAll(".mark")];
    this.#drag(this.canvas, (event) => onSeek(this.#frameAt(event)));
    for (const handle of this.handles) {
      let moved = null;
      const move = (event) => {
        // A press alone goes to the mark; only a drag moves it.
        if (event.type === "pointermove") moved = this.#frameAt(event);
        const frame = moved ?? this.#marks[handle.dataset.mark];
        handle.style.left = this.#left(frame);
        onSeek(frame);
      };
      this.#drag(handle, move, () => {
        const { mark } = handle.dataset;
        if (moved !== null && moved !== this.#marks[mark]) onMark(mark, moved);
        moved = null;
      });
      handle.addEventListener("keydown", (event) => {
        const { mark } = handle.dataset;
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!step && event.key !== "Delete") return;
        event.stopPropagation();
        const frame = step ? this.#within(this.#marks[mark] + step) : null;
        onMark(mark, frame);
        if (step) onSeek(frame);
      });
    }
    new ResizeObserver(() => this.#draw()).observe(track);
  }

  set(clip, marks) {
    this.#clip = clip;
    this.#marks = marks;
    Object.entries(marks).forEach(([mark, frame], n) => {
      const handle = this.handles[n];
      handle.dataset.mark = handle.textContent = handle.ariaLabel = mark;
      handle.hidden = frame === null;
      handle.ariaValueNow = frame;
      handle.ariaValueMax = clip.times.length - 1;
      handle.style.left = this.#left(frame);
    });
    this.#draw();
  }

  showFrame(frame) {
    this.track.querySelector("#playhead").style.left = this.#left(frame);
  }

  #drag(element, move, drop = () => {}) {
    element.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      document.activeElement.blur(); // so that the arrow keys go on stepping the video
      element.setPointerCapture(event.pointerId);
      element.addEventListener("pointermove", move);
      move(event);
    });
    element.addEventListener("lostpointercapture", () => {
      element.removeEventListener("pointermove", move);
      drop();
    });
  }

  #share(frame) {
    return (frame + 0.5) / this.#clip.times.length;
  }

  #left(frame) {
    return `${100 * this.#share(frame)}%`;
  }

  #within(frame) {
    return Math.max(0, Math.min(frame, this.#clip.times.length - 1));
  }

  #frameAt({ clientX }) {
    const box = this.track.getBoundingClientRect();
    return this.#within(Math.floor(((clientX - box.left) / box.width) * this.#clip.times.length));
  }

  #draw() {
    if (!this.#clip) return;
    const { clientWidth: width, clientHeight: height } = this.track;
    const { times, sources, cuts, doubtfulFrames } = this.#clip;
    const pen = fitted(this.canvas, width, height);
    const x = (frame) => width * this.#share(frame);
    const band = (from, to, fill, label, top = BAND.top) => {
      if (from === null || to === null) return;
      pen.fillStyle = fill;
      pen.fillRect(x(from), top, x(to) - x(from), BAND.height);
      pen.fillStyle = colour("ink");
      if (x(to) - x(from) > 44) pen.fillText(label, (x(from) + x(to)) / 2, top + 15);
    };
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center" });
    band(-0.5, times.length - 0.5, colour("raised"), "");
    const [first, second] = Object.values(this.#marks);
    if (cuts) {
      band(first, second, "#35618f", "Trial");
      for (const [from, to] of cuts) band(from, to, "#2c6b4f", "Cut", LANE.top);
      return;
    }
    band(-0.5, first, "#7a4a26", "Pick");
    band(first, second, "#23666b", "Place");
    POINTS.forEach((name, lane) => {
      const top = LANE.top + lane * LANE.step;
      const edge = (frame) => Math.round(x(frame - 0.5));
      pen.fillStyle = colour(name);
      sources[name].forEach((source, frame) => {
        pen.globalAlpha = 0.5;
        if (source !== "hidden") pen.fillRect(edge(frame), top, edge(frame + 1) - edge(frame), LANE.height);
        pen.globalAlpha = 1;
        if (source !== "clicked") return;
        pen.beginPath();
        pen.arc(x(frame), top + LANE.height / 2, 6, 0, 2 * Math.PI);
        pen.fill();
      });
    });
    pen.fillStyle = colour("warn");
    for (const frame of doubtfulFrames) pen.fillText("▲", x(frame), height - 2);
  }
}
