// A small line chart. Points are {x, y}, with an optional label and margin of error.

import { number } from "./words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 230, 44, 396, 22, 184];

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const entry of Object.entries(attributes)) made.setAttribute(...entry);
  made.append(...children);
  return made;
}

// A few round numbers that enclose a range.
function ticks(low, high) {
  const rough = (high - low) / 4 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  const first = Math.floor(low / step);
  const values = Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, n) => (first + n) * step);
  return { values, digits: Math.max(0, -Math.floor(Math.log10(step))) };
}

export function chart(points, description, across) {
  const columns = ticks(0, Math.max(...points.map((point) => point.x)));
  const ends = points.flatMap(({ y, margin = 0 }) => [Math.max(y - margin, 0), y + margin]);
  const rows = ticks(Math.min(...ends), Math.max(...ends));
  const x = (value) => LEFT + ((RIGHT - LEFT) * value) / columns.values.at(-1);
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - rows.values[0])) / (rows.values.at(-1) - rows.values[0]);
  const text = (left, top, anchor, content, kind = "") => shape("text", { x: left, y: top, "text-anchor": anchor, class: kind }, content);
  return shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description, class: "chart" },
    ...rows.values.flatMap((tick) => [
      shape("path", { d: `M${LEFT} ${y(tick)}H${RIGHT}`, class: "grid" }),
      text(LEFT - 8, y(tick) + 4, "end", number(tick, rows.digits)),
    ]),
    ...columns.values.map((tick) => text(x(tick), BOTTOM + 18, "middle", number(tick, columns.digits))),
    text((LEFT + RIGHT) / 2, HEIGHT - 5, "middle", across),
    shape("polyline", { points: points.map((point) => `${x(point.x)},${y(point.y)}`).join(" "), class: "line" }),
    ...points.flatMap(({ margin, label, ...point }) => [
      margin ? shape("path", { d: `M${x(point.x)} ${y(Math.max(point.y - margin, 0))}V${y(point.y + margin)}`, class: "margin" }) : "",
      shape("circle", { cx: x(point.x), cy: y(point.y), r: label ? 4 : 2.5 }),
      label ? text(x(point.x) - 7, y(point.y) - 7, "end", label, "label") : "",
    ]));
}
