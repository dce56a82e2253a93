// Drawing that knows nothing of battles: lines, bars and heat maps.

const BLUE = "#0072b2",
  ORANGE = "#e69f00",
  RED = "#c1272d",
  INK = "#566270",
  RULE = "#e3e8ed";

/** A context in which the canvas is `width` by `height`, drawn at twice that for sharpness. */
function surface(canvas, width, height) {
  canvas.width = 2 * width;
  canvas.height = 2 * height;
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  pen.font = "12px system-ui, sans-serif";
  return pen;
}

function line(pen, points, colour, width = 1) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

function dot(pen, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

function label(pen, text, x, y, align = "center") {
  pen.fillStyle = INK;
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

/** Round values that cover a range in about five steps. */
function scaleMarks(least, most) {
  const rough = (most - least || 1) / 5,
    power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.floor(least / step),
    last = Math.max(first + 1, Math.ceil(most / step));
  return Array.from({ length: last - first + 1 }, (_, i) => +((first + i) * step).toPrecision(9));
}

/** Draws axes, and returns the pen and a function from data to canvas coordinates. */
function axes(canvas, [width, height], length, values, unit) {
  const pen = surface(canvas, width, height);
  const marks = scaleMarks(Math.min(0, ...values), Math.max(0, ...values));
  const at = (x, y) => [
    48 + (width - 68) * (x / length),
    height - 36 - (height - 46) * ((y - marks[0]) / (marks.at(-1) - marks[0])),
  ];
  for (const mark of marks) {
    line(pen, [at(0, mark), at(length, mark)], RULE);
    label(pen, mark.toLocaleString("en") + unit, 42, at(0, mark)[1] + 4, "right");
  }
  for (const mark of scaleMarks(0, length).filter((x) => x <= length && Number.isInteger(x))) {
    label(pen, mark.toLocaleString("en"), at(mark, 0)[0], height - 20);
  }
  return [pen, at];
}

function drawCurves(canvas, curves, colours, waves) {
  const [pen, at] = axes(canvas, [740, 320], Math.max(1, waves), curves.flat(), "%");
  label(pen, "scored waves", 384, 316);
  for (const [gun, curve] of [...curves.entries()].reverse()) {
    const points = curve.map((rate, part) => at((waves * (part + 0.5)) / curve.length, rate));
    line(pen, points, colours[gun], gun ? 1.3 : 3);
    for (const point of points) dot(pen, point, gun ? 1.5 : 3, colours[gun]);
  }
}

function drawBars(canvas, values, unit = "") {
  const [pen, at] = axes(canvas, [360, 172], values.length, values, unit);
  for (const [index, value] of values.entries()) {
    const [left, zero] = at(index, 0),
      [right, end] = at(index + 1, value);
    pen.fillStyle = value < 0 ? ORANGE : BLUE;
    pen.fillRect(left, zero, right - left, end - zero);
  }
}

/** One pixel an element. Colours saturate at the 99th percentile, so that outliers hide nothing. */
function drawMap(canvas, rows) {
  const values = rows.flat(),
    sizes = Float64Array.from(values, Math.abs).sort();
  const full = sizes[Math.floor(0.99 * sizes.length)] || sizes.at(-1) || 1;
  const image = new ImageData(rows[0].length, rows.length);
  for (const [index, value] of values.entries()) {
    const colour = value < 0 ? [230, 159, 0] : [0, 114, 178];
    image.data.set([...colour, (255 * Math.abs(value)) / full], 4 * index);
  }
  Object.assign(canvas, { width: image.width, height: image.height, className: "map" });
  canvas.getContext("2d").putImageData(image, 0, 0);
}
