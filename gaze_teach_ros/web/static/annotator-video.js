// One frame at a time, with the points on it. A click belongs to the frame that is on the screen.

export const POINTS = ["target", "destination", "effector"];
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const KEPT_FRAMES = 600;
const AHEAD = 6;
const LOUPE_SHARE = 0.12; // of the picture's width

export function fitted(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function ring(pen, [x, y], radius, stroke, filled) {
  for (const [style, width] of [["#000", 4.5], [stroke, 2]]) {
    Object.assign(pen, { strokeStyle: style, fillStyle: style, lineWidth: width });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.stroke();
    pen.beginPath();
    pen.arc(x, y, (filled ? 2 : 0) + width / 2.5, 0, 2 * Math.PI);
    pen.fill();
  }
}

export class Video {
  clip = null;
  frame = 0; // on the screen
  wanted = 0;
  chosen = POINTS[0];
  gaze = null;
  #jpegs = new Map();
  #picture = null;
  #pointer = null;
  #loading = null;

  constructor(canvas, loupe, { onShown, onClick, onProblem }) {
    Object.assign(this, { canvas, loupe, onShown, onProblem });
    canvas.addEventListener("click", (event) => onClick(this.frame, this.#pixel(event)));
    canvas.addEventListener("pointermove", (event) => this.#point(this.#pixel(event)));
    canvas.addEventListener("pointerleave", () => this.#point(null));
    new ResizeObserver(() => this.draw()).observe(canvas.parentElement);
  }

  set(clip) {
    if (clip?.name !== this.clip?.name) {
      this.#jpegs.clear();
      this.#picture = null;
      this.frame = this.wanted = 0;
    }
    this.clip = clip;
    this.draw();
  }

  // Frames that are passed while one loads are skipped; the last one asked for is always shown.
  seek(frame) {
    if (!this.clip) return Promise.resolve();
    this.wanted = Math.max(0, Math.min(frame, this.clip.times.length - 1));
    this.#loading ??= this.#catchUp().finally(() => (this.#loading = null));
    return this.#loading;
  }

  async #catchUp() {
    while (this.clip) {
      const { clip: { name, times }, wanted } = this;
      let picture = null;
      try {
        picture = await createImageBitmap(await this.#jpeg(name, wanted));
      } catch {
        this.#jpegs.delete(wanted);
        this.onProblem(`Frame ${wanted} is damaged, or the annotator has been stopped.`);
      }
      if (name !== this.clip?.name) continue;
      this.#picture?.close();
      this.#picture = picture;
      this.frame = wanted;
      this.draw();
      this.onShown();
      if (wanted === this.wanted) {
        const last = Math.min(wanted + AHEAD, times.length - 1);
        for (let next = wanted + 1; next <= last; next++) this.#jpeg(name, next);
        return;
      }
    }
  }

  #jpeg(name, frame) {
    if (!this.#jpegs.has(frame)) {
      const asked = fetch(`/api/frame?${new URLSearchParams({ name, frame })}`);
      this.#jpegs.set(frame, asked.then((answer) => answer.blob()).catch(() => null));
      if (this.#jpegs.size > KEPT_FRAMES) this.#jpegs.delete(this.#jpegs.keys().next().value);
    }
    return this.#jpegs.get(frame);
  }

  draw() {
    if (!this.clip) return;
    const [width, height] = this.clip.size;
    const room = this.canvas.parentElement;
    const zoom = Math.min(room.clientWidth / width, room.clientHeight / height);
    Object.assign(this.canvas.style, { width: `${zoom * width}px`, height: `${zoom * height}px` });
    const pen = fitted(this.canvas, zoom * width, zoom * height);
    if (this.#picture) {
      pen.drawImage(this.#picture, 0, 0, zoom * width, zoom * height);
      this.#overlay(pen, ([x, y]) => [zoom * x, zoom * y]);
    }
    this.#drawLoupe();
  }

  #overlay(pen, onScreen) {
    POINTS.forEach((name, n) => {
      const point = this.clip.points?.[name][this.frame];
      if (!point) return;
      const clicked = this.clip.sources[name][this.frame] === "clicked";
      // Rings of three sizes stay apart where the points meet, as they do at the grasp.
      ring(pen, onScreen(point), 7 + 4 * n, colour(name), clicked);
    });
    const gaze = this.gaze?.[this.frame];
    if (gaze) ring(pen, onScreen(gaze), 24, "#ff4d6d", true);
  }

  #drawLoupe() {
    const { width, height } = this.loupe;
    const pen = this.loupe.getContext("2d");
    pen.clearRect(0, 0, width, height);
    const centre = this.#pointer ?? this.clip?.points?.[this.chosen][this.frame];
    if (!centre || !this.#picture) {
      Object.assign(pen, { fillStyle: colour("muted"), font: "14px system-ui, sans-serif", textAlign: "center" });
      pen.fillText("Not placed in this frame", width / 2, height / 2 + 5);
      return;
    }
    const [wide, tall] = this.clip.size;
    const zoom = width / (LOUPE_SHARE * wide);
    const onLoupe = ([x, y]) => [width / 2 + zoom * (x - centre[0]), height / 2 + zoom * (y - centre[1])];
    pen.drawImage(this.#picture, ...onLoupe([0, 0]), zoom * wide, zoom * tall);
    this.#overlay(pen, onLoupe);
    if (this.#pointer) {
      pen.fillStyle = "#fffb";
      pen.fillRect(width / 2 - 12, height / 2, 25, 1);
      pen.fillRect(width / 2, height / 2 - 12, 1, 25);
    }
  }

  #point(pixel) {
    this.#pointer = pixel;
    this.#drawLoupe();
  }

  #pixel({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const zoom = box.width / this.clip.size[0];
    return [(clientX - box.left) / zoom, (clientY - box.top) / zoom];
  }
}
