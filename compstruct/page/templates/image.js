// The viewer of an image: a join is lit, and the uses of its motifs are outlined.

function imageViewer(section, facts) {
  const picture = section.querySelector(".picture"), light = picture.querySelector(".light");
  const [height, width] = facts.shape, named = new Map(facts.named.map((join) => [join.index, join]));
  const boxOf = ([top, bottom, left, right]) => [left / width, top / height, (right - left) / width, (bottom - top) / height];
  return {
    find(name) {
      const index = Number(name.slice(5)), [top, bottom, left, right] = facts.spans[index];
      const join = named.get(index) ?? { index, bits: facts.bits[index] };
      const { rules, words } = priceOf(facts, join, (bottom - top) * (right - left), "pixel");
      return { name, words: `Rows ${top}–${bottom}, columns ${left}–${right}: ${words}`, rules, box: boxOf(facts.spans[index]) };
    },
    show(target, ranks) {
      light.hidden = !target;
      if (target) place(light, ...target.box);
      picture.querySelectorAll(".outline").forEach((outline) => outline.remove());
      for (const rank of [...ranks].reverse()) {
        for (const span of target.rules[rank].spans) place(picture.appendChild(element("div", "", `outline rank-${rank}`)), ...boxOf(span));
      }
    },
  };
}
