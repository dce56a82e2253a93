// Unpacks the data and fills the page. Names are only ever set as text.

const COLOURS = [BLUE, "#999999", "#56b4e9", "#009e73", "#cc79a7", "#d55e00"];
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");

async function unpack() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (char) => char.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

function addFigure(gallery, caption) {
  const figure = byId(gallery).appendChild(document.createElement("figure"));
  figure.appendChild(document.createElement("figcaption")).textContent = caption;
  return figure.appendChild(document.createElement("canvas"));
}

function showScores({ summary, curves, film }) {
  const cut =
    film.length < summary.ticks
      ? ` The film keeps the first and last ${count(film.length / 2)} ticks.`
      : "";
  byId("headline").textContent =
    `${summary.hit_rate.toFixed(2)}% of ${count(summary.waves)} scored waves hit, over ${count(summary.ticks)} ticks.${cut}`;
  const rates = [[summary.gun, summary.hit_rate], ...Object.entries(summary.baselines)];
  for (const [gun, [name, rate]] of rates.entries()) {
    const row = byId("rates").insertRow();
    row.style.setProperty("--colour", COLOURS[gun]);
    row.insertCell().textContent = name;
    row.insertCell().textContent = `${rate.toFixed(2)}%`;
  }
  drawCurves(byId("curves"), curves, COLOURS, summary.waves);
}

function showChip({ arrays, rates }) {
  for (const part of document.querySelectorAll(".chip")) part.hidden = !arrays.length;
  byId("firing").parentElement.hidden = !Object.keys(rates).length;
  for (const [name, values] of Object.entries(rates)) {
    drawBars(
      addFigure("firing", name),
      values.map((rate) => 100 * rate),
      "%",
    );
  }
  for (const { name, shape, range, rows } of arrays) {
    const canvas = addFigure("arrays", `${name}: ${shape.join(" × ")}, from ${range.join(" to ")}`);
    if (shape.length === 1) drawBars(canvas, rows[0]);
    else drawMap(canvas, rows);
  }
}

function showFilm({ arena, fields, film: rows }) {
  const film = rows.map((row) => Object.fromEntries(fields.map((field, i) => [field, row[i]])));
  const [scrub, play] = [byId("scrub"), byId("play")];
  let position = 0,
    playing = false,
    before = 0;

  function seek(index) {
    position = Math.min(index, film.length - 1);
    scrub.value = index = Math.floor(position);
    byId("clock").textContent = `round ${film[index].round + 1}, tick ${film[index].tick}`;
    drawField(byId("field"), arena, film, index);
    if (film[index].scores) drawNeurons(byId("neurons"), film, index);
  }
  function setPlaying(on) {
    playing = on;
    play.textContent = on ? "Pause" : "Play";
  }
  function animate(now) {
    if (playing) seek(position + (byId("speed").value * Math.min(now - before, 100)) / 1000);
    if (playing && position === film.length - 1) setPlaying(false);
    before = now;
    requestAnimationFrame(animate);
  }

  followWaves(film);
  if (film[0].wave[3] === film[0].tick)
    byId("whose").textContent = ": waves on which the recorded robot fired";
  scrub.max = film.length - 1;
  scrub.oninput = () => seek(+scrub.value);
  play.onclick = () => {
    if (position === film.length - 1) seek(0);
    setPlaying(!playing);
  };
  seek(Math.min(60, film.length - 1));
  requestAnimationFrame(animate);
}

const data = await unpack();
showScores(data);
showChip(data);
if (data.film.length) showFilm(data);
