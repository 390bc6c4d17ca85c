"use strict";
// The text is only ever read from the page and written back as textContent, never as markup.

const LISTED_ENTITIES = 50;
const STEP_MILLISECONDS = 900;

/** The clusters after some merges: each one's mentions in order, under its first mention. */
function clustersAfter(mentions, merges) {
  const parents = new Map(merges.map(([a, b]) => [Math.max(a, b), Math.min(a, b)]));
  const firsts = new Map();
  const clusters = new Map();
  for (const mention of mentions) {
    const first = firsts.get(parents.get(mention)) ?? mention;
    firsts.set(mention, first);
    if (first === mention) clusters.set(first, []);
    clusters.get(first).push(mention);
  }
  return clusters;
}

/** A bar for each merge's Q-value, faint for those still to come. */
function drawValues(canvas, merges, step) {
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  const high = merges.reduce((most, [, , value]) => Math.max(most, value), 1e-9);
  const low = merges.reduce((least, [, , value]) => Math.min(least, value), 0);
  const scale = height / (high - low);
  const bars = Math.min(merges.length, width);
  const pitch = width / bars;
  const pen = canvas.getContext("2d");
  pen.fillStyle = getComputedStyle(canvas).color;
  for (let bar = 0; bar < bars; bar++) {
    const index = Math.floor((bar * merges.length) / bars);
    pen.globalAlpha = index === step - 1 ? 1 : index < step ? 0.5 : 0.15;
    pen.fillRect(bar * pitch, high * scale, pitch > 4 ? pitch - 2 : pitch, -merges[index][2] * scale);
  }
}

function replay(section) {
  const part = (selector) => section.querySelector(selector);
  const merges = JSON.parse(section.dataset.merges);
  if (merges.length === 0) return;
  const marks = new Map([...section.querySelectorAll("mark")].map((it) => [+it.dataset.mention, it]));
  const mentions = [...marks.keys()].sort((a, b) => a - b);

  // A cluster keeps its number, and so its colour, until it joins an earlier one.
  const numbers = new Map();
  const finals = clustersAfter(mentions, merges).keys();
  for (const first of [...finals, ...merges.flatMap(([a, b]) => [a, b])]) {
    if (!numbers.has(first)) numbers.set(first, numbers.size + 1);
  }

  let step, clusters, timer, chosen;
  let visits = 0;

  function nameOf(cluster) {
    const headedBy = (tag) => cluster.find((it) => marks.get(it).dataset.head === tag);
    return marks.get(headedBy("PROPN") ?? headedBy("NOUN") ?? cluster[0]).textContent;
  }

  function label(element, number) {
    if (element.dataset.entity === String(number)) return;
    element.dataset.entity = number;
    element.style.setProperty("--entity", number || 1);
  }

  function flag(name, cluster = []) {
    section.querySelectorAll(`mark.${name}`).forEach((it) => it.classList.remove(name));
    cluster.forEach((it) => marks.get(it).classList.add(name));
  }

  function choose(first) {
    chosen = first;
    flag("chosen", clusters.get(first));
    part("article").classList.toggle("focused", clusters.has(first));
    for (const button of part(".entities").children) {
      button.classList.toggle("chosen", +button.dataset.entity === numbers.get(first));
    }
  }

  function entityButton(cluster) {
    const button = document.createElement("button");
    label(button, numbers.get(cluster[0]));
    button.dataset.size = cluster.length;
    button.title = "Go to its next mention";
    button.appendChild(document.createElement("span")).textContent = nameOf(cluster);
    button.onclick = () => {
      visits = chosen === cluster[0] ? visits + 1 : 0;
      choose(cluster[0]);
      marks.get(cluster[visits % cluster.length]).scrollIntoView({ block: "center" });
    };
    return button;
  }

  /** Says what the last merge joined, and outlines its two sides. */
  function describe(follow) {
    part(".step").textContent = `Merge ${step} of ${merges.length}`;
    part(".merge").textContent = "Every mention starts alone.";
    part(".value").textContent = "";
    if (step === 0) return flag("current");
    const [a, b, value] = merges[step - 1];
    const before = clustersAfter(mentions, merges.slice(0, step - 1));
    const sides = [before.get(a), before.get(b)];
    const quote = (side) => `“${nameOf(side)}”${side.length > 1 ? ` ×${side.length}` : ""}`;
    part(".merge").textContent = sides.map(quote).join(" + ");
    part(".value").textContent = `Q = ${value?.toPrecision(3)}`;
    if (!follow) return;
    flag("current", sides.flat());
    marks.get(Math.max(a, b)).scrollIntoView({ block: "nearest" });
  }

  function show(wanted, follow = true) {
    step = Math.max(0, Math.min(wanted, merges.length));
    clusters = clustersAfter(mentions, merges.slice(0, step));
    for (const [first, cluster] of clusters) {
      cluster.forEach((it) => label(marks.get(it), cluster.length > 1 ? numbers.get(first) : ""));
    }
    const linked = [...clusters.values()].filter((it) => it.length > 1);
    linked.sort((a, b) => b.length - a.length);
    part(".entities").replaceChildren(...linked.slice(0, LISTED_ENTITIES).map(entityButton));
    part("input").value = step;
    part(".back").disabled = step === 0;
    part(".next").disabled = step === merges.length;
    choose(chosen);
    describe(follow);
    drawValues(part("canvas"), merges, step);
    if (step === merges.length) pause();
  }

  function pause() {
    timer = clearInterval(timer);
    part(".play").textContent = step === merges.length ? "Replay" : "Play";
  }

  function seek(wanted) {
    show(wanted);
    pause();
  }

  part(".play").onclick = () => {
    if (timer) return pause();
    if (step === merges.length) show(0);
    timer = setInterval(() => show(step + 1), STEP_MILLISECONDS);
    part(".play").textContent = "Pause";
  };
  part(".back").onclick = () => seek(step - 1);
  part(".next").onclick = () => seek(step + 1);
  part("input").max = merges.length;
  part("input").oninput = (event) => seek(+event.target.value);
  part("article").onclick = (event) => {
    const mention = +event.target.closest("mark")?.dataset.mention;
    const first = [...clusters.values()].find((it) => it.includes(mention))?.[0];
    choose(first === chosen ? undefined : first);
  };
  part("nav").hidden = part("aside").hidden = false;
  addEventListener("resize", () => drawValues(part("canvas"), merges, step));

  const linkedStep = location.hash.match(/^#step=(\d+)$/);
  if (linkedStep) seek(+linkedStep[1]);
  else show(merges.length, false);
}

document.querySelectorAll("section").forEach(replay);
