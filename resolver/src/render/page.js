"use strict";
// The text is only ever read from the page and written back as textContent, never as markup.

const LISTED_ENTITIES = 50;
const STEP_MILLISECONDS = 900;
/** Browsers ignore a page that changes its address more often than this. */
const ADDRESS_MILLISECONDS = 110;
/** A link below this confidence is underlined as doubtful. */
const DOUBTFUL = 0.5;
const VERDICTS = [[0.95, "almost certain"], [0.8, "very likely"], [DOUBTFUL, "likely"], [0, "doubtful"]];

function inWords(confidence) {
  const [, verdict] = VERDICTS.find(([least]) => confidence >= least);
  return `${verdict} (${Math.min(99, Math.round(confidence * 100))}%)`;
}

/** The address is `#step=12` for the first document, and `#step=12&document=3` for a later one. */
const address = {
  read() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const step = /^\d+$/.test(fields.get("step")) ? +fields.get("step") : undefined;
    return { step, number: +(fields.get("document") ?? 1) };
  },
  write(step, number) {
    this.wanted = `#step=${step}${number > 1 ? `&document=${number}` : ""}`;
    if (!this.timer) this.flush();
  },
  flush() {
    const wanted = this.wanted;
    this.wanted = undefined;
    this.timer = wanted && setTimeout(() => this.flush(), ADDRESS_MILLISECONDS);
    if (wanted) history.replaceState(null, "", wanted);
  },
};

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

function label(element, number) {
  if (element.dataset.entity === String(number)) return;
  element.dataset.entity = number;
  element.style.setProperty("--entity", number || 1);
}

/** One document: its marks, and their clusters at the current step of the replay. */
class View {
  constructor(section) {
    this.section = section;
    /** Each is `[first mention of one side, of the other, Q-value, name of the result]`. */
    this.merges = JSON.parse(section.dataset.merges);
    this.marks = new Map([...section.querySelectorAll("mark")].map((it) => [+it.dataset.mention, it]));
    this.mentions = [...this.marks.keys()].sort((a, b) => a - b);

    // A cluster keeps its number, and so its colour, until it joins an earlier one.
    this.numbers = new Map();
    const finals = clustersAfter(this.mentions, this.merges).keys();
    for (const first of [...finals, ...this.merges.flatMap(([a, b]) => [a, b])]) {
      if (!this.numbers.has(first)) this.numbers.set(first, this.numbers.size + 1);
    }
  }

  part(selector) {
    return this.section.querySelector(selector);
  }

  /** The clusters after some steps, and a function from a cluster to its name. */
  stateAt(step) {
    const merges = this.merges.slice(0, step);
    const names = new Map(merges.map(([a, b, , name]) => [Math.min(a, b), name]));
    const nameOf = ([first]) => names.get(first) ?? this.marks.get(first).textContent;
    return { clusters: clustersAfter(this.mentions, merges), nameOf };
  }

  setStep(step) {
    Object.assign(this, this.stateAt(step));
    for (const [first, cluster] of this.clusters) {
      for (const mention of cluster) {
        const mark = this.marks.get(mention);
        label(mark, cluster.length > 1 ? this.numbers.get(first) : "");
        mark.classList.toggle("doubtful", cluster.length > 1 && this.confidence(mention) < DOUBTFUL);
      }
    }
  }

  confidence(mention) {
    return +this.marks.get(mention).dataset.confidence;
  }

  /** Gives a class to these mentions and no others. */
  flag(name, mentions = []) {
    this.section.querySelectorAll(`mark.${name}`).forEach((it) => it.classList.remove(name));
    mentions.forEach((it) => this.marks.get(it).classList.add(name));
  }

  /** -1 if a mention is above what the reader sees, 1 if it is below, and otherwise 0. */
  sideOfScreen(mention) {
    const mark = this.marks.get(mention);
    const top = Math.max(0, this.part(".panel").getBoundingClientRect().bottom);
    // The block is asked first, as one that is out of view has not been laid out.
    for (const element of [mark.closest("article > div"), mark]) {
      const box = element.getBoundingClientRect();
      if (box.bottom <= top) return -1;
      if (box.top >= innerHeight) return 1;
    }
    return 0;
  }
}

/** The list of entities, and the way through one's mentions. Returns a function that redraws them. */
function browse(view) {
  const list = view.part(".entities");
  let current, cluster;

  function choose(mention) {
    current = mention;
    cluster = [...view.clusters.values()].find((it) => it.includes(current));
    view.flag("chosen", cluster);
    view.flag("current", cluster && [current]);
    view.part("article").classList.toggle("focused", !!cluster);
    view.part(".browse").hidden = !cluster;
    for (const button of list.children) {
      const isChosen = +button.dataset.first === cluster?.[0];
      button.classList.toggle("chosen", isChosen);
      button.ariaPressed = isChosen;
    }
    if (!cluster) return;
    view.part(".position").textContent = `${cluster.indexOf(current) + 1} of ${cluster.length}`;
    view.part(".name").textContent = view.nameOf(cluster);
    view.part(".type").textContent = view.marks.get(current).dataset.type;
    view.part(".confidence").textContent =
      cluster.length > 1 ? `This link is ${inWords(view.confidence(current))}.` : "Not linked yet.";
  }

  /** Goes on from the current mention or, if the reader has scrolled away, from what they see. */
  function move(mentions, direction) {
    const ordered = direction > 0 ? mentions : mentions.toReversed();
    const isInView = mentions.includes(current) && view.sideOfScreen(current) === 0;
    const next = isInView
      ? ordered[ordered.indexOf(current) + 1]
      : ordered.find((it) => view.sideOfScreen(it) !== -direction);
    choose(next ?? ordered[0]);
    if (view.sideOfScreen(current) !== 0) view.marks.get(current).scrollIntoView({ block: "center" });
    view.marks.get(current).scrollIntoView({ block: "nearest" });
  }

  function showAll() {
    const hadFocus = view.part(".browse").contains(document.activeElement);
    const button = list.querySelector(".chosen") ?? view.part(".play");
    choose(undefined);
    if (hadFocus) button.focus({ preventScroll: true });
  }

  function redraw() {
    const linked = [...view.clusters.values()].filter((it) => it.length > 1);
    linked.sort((a, b) => b.length - a.length);
    const focused = list.contains(document.activeElement) ? document.activeElement : undefined;
    const buttons = linked.slice(0, LISTED_ENTITIES).map((mentions) => {
      const button = document.createElement("button");
      label(button, view.numbers.get(mentions[0]));
      Object.assign(button.dataset, { first: mentions[0], size: mentions.length });
      button.title = button.appendChild(document.createElement("span")).textContent = view.nameOf(mentions);
      button.onclick = () => move(mentions, 1);
      return button;
    });
    list.replaceChildren(...buttons);
    if (focused) {
      const heir = linked.findIndex((it) => it.includes(+focused.dataset.first));
      (buttons[heir] ?? buttons[0] ?? view.part(".play")).focus({ preventScroll: true });
    }
    choose(current);
  }

  view.part(".earlier").onclick = () => move(cluster, -1);
  view.part(".later").onclick = () => move(cluster, 1);
  view.part(".all").onclick = showAll;
  view.part("article").onclick = (event) => {
    const mention = +event.target.closest("mark")?.dataset.mention;
    choose(mention === current ? undefined : mention);
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") showAll();
  });
  return redraw;
}

/** The slider and its buttons, for the document with this number. */
function replay(view, number, redrawEntities) {
  const { merges } = view;
  let step, timer;

  /** Says what the last merge joined. If the reader is following, it outlines the two sides. */
  function describe(isFollowed) {
    view.part(".step").textContent = `Merge ${step} of ${merges.length}`;
    const [caption, verdict] = [view.part(".merge"), view.part(".verdict")];
    view.flag("first-side");
    view.flag("second-side");
    caption.textContent = "Every mention starts alone.";
    verdict.textContent = "";
    if (step === 0) return;

    const [a, b, value] = merges[step - 1];
    const { clusters, nameOf } = view.stateAt(step - 1);
    const [first, second] = [Math.min(a, b), Math.max(a, b)].map((mention, index) => {
      const side = clusters.get(mention);
      const chip = document.createElement("span");
      chip.textContent = nameOf(side) + (side.length > 1 ? ` (${side.length} mentions)` : "");
      chip.className = ["first-side", "second-side"][index];
      if (isFollowed) view.flag(chip.className, side);
      return chip;
    });
    caption.replaceChildren(first, " joins ", second);
    verdict.textContent = inWords(Math.min(view.confidence(a), view.confidence(b)));
    verdict.title = value ? `The agent's Q-value was ${value.toPrecision(3)}` : "Joined by name or speaker";
    if (isFollowed) view.marks.get(Math.max(a, b)).scrollIntoView({ block: "nearest" });
  }

  function show(wanted, isFollowed = true) {
    step = Math.max(0, Math.min(wanted, merges.length));
    view.setStep(step);
    redrawEntities();
    view.part("input").value = step;
    // A button that is really disabled would lose the keyboard's focus.
    view.part(".back").ariaDisabled = step === 0;
    view.part(".next").ariaDisabled = step === merges.length;
    describe(isFollowed);
    drawValues(view.part("canvas"), merges, step);
    if (step === merges.length) pause();
    if (isFollowed) address.write(step, number);
  }

  function pause() {
    timer = clearInterval(timer);
    view.part(".play").textContent = step === merges.length ? "Replay" : "Play";
  }

  function seek(wanted) {
    show(wanted);
    pause();
  }

  function followAddress() {
    const wanted = address.read();
    if (wanted.step === undefined || wanted.number !== number) return;
    view.section.scrollIntoView();
    seek(wanted.step);
  }

  view.part(".play").onclick = () => {
    if (timer) return pause();
    if (step === merges.length) show(0);
    timer = setInterval(() => show(step + 1), STEP_MILLISECONDS);
    view.part(".play").textContent = "Pause";
  };
  view.part(".back").onclick = () => seek(step - 1);
  view.part(".next").onclick = () => seek(step + 1);
  view.part("input").max = merges.length;
  view.part("input").oninput = (event) => seek(+event.target.value);
  addEventListener("resize", () => drawValues(view.part("canvas"), merges, step));
  addEventListener("hashchange", followAddress);
  show(merges.length, false);
  return followAddress;
}

const views = [...document.querySelectorAll("section")].map((section) => new View(section));
const followers = views.flatMap((view, index) => {
  if (view.merges.length === 0) return [];
  view.part(".panel").hidden = view.part("aside").hidden = false;
  return [replay(view, index + 1, browse(view))];
});
// Only now is each document where it will stay.
followers.forEach((follow) => follow());
