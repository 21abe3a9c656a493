"use strict";
// What the page's scripts share. Users' text only ever becomes text nodes.

const number = (value) => value.toLocaleString("en-US");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${100 * share}%`;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const leastBy = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function place(box, left, top, width, height) {
  Object.assign(box.style, { left: percent(left), top: percent(top), width: percent(width), height: percent(height) });
}

function sums(differences) {
  let total = 0;
  return differences.map((difference) => (total += difference));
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

// A join's rules, costliest first, and the words on what it adds. `paid` is undefined unless the join is named.
function priceOf(facts, { index, bits, paid }, size, unit) {
  const rules = [];
  for (let rule; (rule = facts.rules[`rule-${index}-${rules.length}`]); ) rules.push(rule);
  if (!bits && !rules.length) return { rules, words: "nothing is new here." };
  const price = `${number(bits)} new bits, or ${(bits / size).toFixed(3)} a ${unit}`;
  if (!rules.length) {
    return { rules, words: `${price}.${facts.named.length && !paid ? " The page holds only the darker boxes' rules." : ""}` };
  }
  return { rules, words: `${price}, for ${counted(paid, "rule")}${paid > rules.length ? ". The costliest" : ""}:` };
}
