// A console's gauges and alerts.
import { byId, fill, make } from "./elements.js";

const SIGNS = { ok: "✓", warn: "▲", error: "✕" };

export function drawGauges(gauges) {
  fill(byId("gauges"), gauges, ({ name, level, message, detail }) => {
    const text = [message, detail].filter(Boolean).join(" · ");
    return make("li", { className: level, title: text },
      make("strong", {}, `${SIGNS[level]} ${name}`), make("span", {}, text));
  });
}

export function alertsFrom(gauges) {
  return gauges.filter(({ level }) => level !== "ok")
    .map(({ level, name, message }) => ({ level, text: `${name}: ${message}` }));
}

export function drawAlerts(title, alerts) {
  alerts.sort((a, b) => (b.level === "error") - (a.level === "error"));
  fill(byId("alerts"), alerts, ({ level, text }) => make("li", { className: level }, `${SIGNS[level]} ${text}`));
  const worst = alerts[0]?.level ?? "ok";
  document.body.classList.toggle("error", worst === "error");
  document.title = `${worst === "ok" ? "" : `${SIGNS[worst]} `}${title} · Console`;
}
