// The live picture with its points. Each point has a shape as well as a colour.
const MARKS = {
  target: { colour: "#ff9e57", corners: 4, turn: Math.PI / 4 },
  destination: { colour: "#5ce1ff", corners: 4, turn: 0 },
  effector: { colour: "#ffd54a", corners: 3, turn: -Math.PI / 2 },
  gaze: { colour: "#fff", corners: 32, turn: 0 },
};

export class Scene {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.jpeg = this.bitmap = null;
  }

  // A message is a line of JSON, then a JPEG.
  async show(message) {
    const bytes = new Uint8Array(message);
    const cut = bytes.indexOf(10);
    const overlay = JSON.parse(new TextDecoder().decode(bytes.subarray(0, cut)));
    const jpeg = new Blob([bytes.subarray(cut + 1)], { type: "image/jpeg" });
    const bitmap = await createImageBitmap(jpeg);
    this.bitmap?.close();
    Object.assign(this, { jpeg, bitmap });
    this.clear();
    this.drawPoints(overlay.points, overlay.scores?.phase);
    return overlay;
  }

  clear() {
    const { canvas, bitmap } = this;
    if (!bitmap) return;
    if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    }
    this.pen.drawImage(bitmap, 0, 0);
  }

  drawPoints(points, phase) {
    const radius = this.canvas.width / 64;
    if (phase && points.gaze) {
      for (const name of [phase === "pick" ? "target" : "destination", "effector"]) {
        if (points[name]) this.stroke([points.gaze, points[name]], MARKS[name].colour, 0.5);
      }
    }
    for (const [name, { colour, corners, turn }] of Object.entries(MARKS)) {
      if (!points[name]) continue;
      const [x, y] = points[name];
      const angles = Array.from({ length: corners }, (_, i) => turn + (2 * Math.PI * i) / corners);
      this.stroke(angles.map((a) => [x + radius * Math.cos(a), y + radius * Math.sin(a)]), colour);
    }
  }

  // Its places are shares of the picture's sides.
  drawPredictedGaze({ at, view, heat }) {
    const { canvas, pen } = this;
    const inPixels = (share, axis) => share * (axis % 2 ? canvas.height : canvas.width);
    const side = Math.sqrt(heat.length);
    const map = new OffscreenCanvas(side, side);
    const yellow = heat.flatMap((strength) => [255, 213, 0, 0.55 * strength]);
    map.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(yellow), side), 0, 0);
    const [left, top, right, bottom] = view.map(inPixels);
    pen.drawImage(map, left, top, right - left, bottom - top);
    this.drawPoints({ gaze: at.map(inPixels) });
  }

  stroke(corners, colour, weight = 1) {
    const { pen } = this;
    pen.beginPath();
    for (const [x, y] of corners) pen.lineTo(x, y);
    pen.closePath();
    pen.lineJoin = "round";
    for (const [style, share] of [["#000b", 1 / 180], [colour, 1 / 380]]) {
      Object.assign(pen, { strokeStyle: style, lineWidth: weight * share * Math.max(this.canvas.width, 640) });
      pen.stroke();
    }
  }

  // The picture is letterboxed in its element.
  pixelAt({ offsetX, offsetY }) {
    const { width, height, clientWidth, clientHeight } = this.canvas;
    const scale = Math.min(clientWidth / width, clientHeight / height);
    return [(offsetX - clientWidth / 2) / scale + width / 2, (offsetY - clientHeight / 2) / scale + height / 2];
  }
}
