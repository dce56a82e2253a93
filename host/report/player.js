// One tick of the film: the field with its waves, and the aim neurons.

const WAVES_APART = 4,
  HISTORY = 120;

const turnTo = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));
const radiusAt = ({ wave: [, , speed, start] }, tick) => (tick - start + 1) * speed;

/** Notes on each still when and at what angle its wave met the enemy, and if a bullet rode it. */
function followWaves(film) {
  let flying = [];
  for (const [index, now] of film.entries()) {
    flying = flying.filter((still) => {
      const [x, y, , start] = still.wave,
        [east, north] = [now.enemy[0] - x, now.enemy[1] - y];
      if (still.round !== now.round || now.tick < still.tick) return false;
      still.lastSeen = index;
      still.real ||= now.fired > 0 && start === now.tick - 1;
      if (radiusAt(still, now.tick) < Math.hypot(east, north)) return true;
      still.met = turnTo(Math.atan2(east, north) - still.bearing);
      return false;
    });
    flying.push(Object.assign(now, { lastSeen: index }));
  }
}

function drawField(canvas, arena, film, index) {
  const zoom = 800 / Math.max(arena.width, arena.height),
    now = film[index];
  const pen = surface(canvas, zoom * arena.width, zoom * arena.height);
  const at = ([x, y], angle = 0, distance = 0) => [
    zoom * (x + distance * Math.sin(angle)),
    zoom * (arena.height - y - distance * Math.cos(angle)),
  ];
  for (const still of film.slice(Math.max(0, index - 700), index + 1)) {
    const radius = radiusAt(still, now.tick);
    if (still.lastSeen < index || radius <= 0 || (still.tick % WAVES_APART && !still.real))
      continue;
    const [from, to] = [still.fan[0], still.fan.at(-1)];
    const arc = Array.from({ length: 25 }, (_, i) => still.bearing + from + ((to - from) * i) / 24);
    line(
      pen,
      arc.map((angle) => at(still.wave, angle, radius)),
      still.real ? RED + "70" : BLUE + "45",
    );
    dot(pen, at(still.wave, still.aim, radius), still.real ? 4.5 : 2.5, still.real ? RED : BLUE);
  }
  for (const [robot, colour] of [
    [now.me, BLUE],
    [now.enemy, ORANGE],
  ]) {
    const [x, y] = at(robot),
      half = 18 * zoom;
    pen.fillStyle = colour;
    if (arena.royale) dot(pen, [x, y], half, colour);
    else pen.fillRect(x - half, y - half, 2 * half, 2 * half);
    line(pen, [at(robot), at(robot, robot[2], 17)], "#fff", 2);
    label(pen, robot[4].toFixed(0), x, y > 40 ? y - half - 5 : y + half + 14);
  }
  line(pen, [at(now.me), at(now.me, now.aim, 34)], "#1c2530", 3);
}

/** Where an angle falls among the aim neurons, from 0 to 1. */
function placeInFan(fan, angle) {
  const sign = Math.sign(fan.at(-1) - fan[0]);
  const next = fan.findIndex((edge) => sign * edge > sign * angle);
  if (next <= 0) return next ? 1 : 0;
  return (next - 1 + (angle - fan[next - 1]) / (fan[next] - fan[next - 1])) / (fan.length - 1);
}

function drawNeurons(canvas, film, index) {
  const [width, top, rowHeight] = [368, 130, 3.5];
  const pen = surface(canvas, width, top + rowHeight * HISTORY + 20);
  const cell = width / film[index].scores.length;
  const levels = (still) => [...still.scores].map((digit) => parseInt(digit, 16) / 15);
  pen.fillStyle = BLUE;
  for (const [bin, level] of levels(film[index]).entries()) {
    pen.fillRect(bin * cell, top - 6, 0.85 * cell, -1 - level * (top - 10));
  }
  for (const [age, still] of film
    .slice(Math.max(0, index + 1 - HISTORY), index + 1)
    .reverse()
    .entries()) {
    const y = top + age * rowHeight;
    pen.fillStyle = BLUE;
    for (const [bin, level] of levels(still).entries()) {
      pen.globalAlpha = level ** 2;
      pen.fillRect(bin * cell, y, cell, rowHeight);
    }
    pen.globalAlpha = 1;
    if ("met" in still) dot(pen, [width * placeInFan(still.fan, still.met), y + 2], 2.4, ORANGE);
  }
  const foot = top + rowHeight * HISTORY + 15;
  label(pen, "it reverses", 0, foot, "left");
  label(pen, "it stays", width / 2, foot);
  label(pen, "it runs on", width, foot, "right");
}
