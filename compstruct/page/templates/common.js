"use strict";
// What the page's scripts share. Users' text only ever becomes text nodes.

const number = (value) => value.toLocaleString("en-US");
const counted = (count, noun, nouns = `${noun}s`) => `${number(count)} ${count === 1 ? noun : nouns}`;
const range = (first, last) => (first === last ? number(first) : `${number(first)}–${number(last)}`);
const percent = (share) => `${100 * share}%`;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const leastBy = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);
const isPlain = (event) => !(event.altKey || event.ctrlKey || event.metaKey);
const parts = (section, ...selectors) => selectors.map((selector) => section.querySelector(selector));

function element(tag, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

function place(box, left, top, width, height) {
  Object.assign(box.style, { left: percent(left), top: percent(top), width: percent(width), height: percent(height) });
  return box;
}

// The first index from `low` on at which `holds` is true; it must stay true after that.
function firstWhere(low, high, holds) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function unzip(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// Each copy is [start, stop] or [top, left, bottom, right]. They are packed as differences and sizes, by axis.
function copiesOf({ starts, sizes }, most = Infinity) {
  const corner = starts.map(() => 0);
  return starts[0].slice(0, most).map((_, i) => {
    starts.forEach((steps, axis) => (corner[axis] += steps[i]));
    return [...corner, ...corner.map((start, axis) => start + sizes[axis][i])];
  });
}
