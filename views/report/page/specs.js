"use strict";

// The Vega-Lite specification of each kind of chart. Text from result files enters only as data
// and titles, never as a field name or an expression.

// The first seven stay distinct under the common kinds of colour blindness (Okabe and Ito).
const palette = [
  "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222",
  "#7b4fb5", "#8c564b", "#9a9a00", "#d62747", "#7f8c99",
];
const grey = "#667085";
const height = 300;
/** The marks of so many machines are labelled, each on a line of its own above the curves. */
const mostTiers = 4;

/** @template T @param {T[]} items */
const distinct = (items) => [...new Set(items)];

/** One flat row for each point that has the chosen quantities. @param {Chart} chart @param {Choice} choice */
function rowsOf(chart, { view, x, y }) {
  const drawable = (/** @type {Point} */ point, /** @type {Quantity} */ quantity) =>
    point.values[quantity.name]?.every((value) => (quantity.scale ? value > 0 : value >= 0));
  return chart.points
    .filter((point) => point.view === view && drawable(point, x) && drawable(point, y))
    .map((point, order) => {
      const [median, low, high] = point.values[y.name];
      const along = point.values[x.name][0];
      const machine = chart.machines[point.machine];
      const range = `${formatNumber(low)} to ${formatValue(y, high)}, ${point.samples} samples`;
      const tip = {
        Machine: machine,
        ...(point.case && { Case: point.case }),
        ...(x !== y && { [x.title]: formatValue(x, along) }),
        [y.title]: formatValue(y, median),
        ...(point.samples > 1 && { Range: range }),
      };
      const line = `${point.machine} ${point.series}`;
      return { ...point, machine, line, order, x: along, y: median, low, high, tip };
    });
}
/** @typedef {ReturnType<typeof rowsOf>} Rows */

/** A machine keeps its colour throughout the page. @param {Chart} chart @param {Rows} rows */
function machineColour(chart, rows) {
  const domain = distinct(rows.map((row) => row.machine));
  const range = domain.map((name) => palette[chart.machines.indexOf(name) % palette.length]);
  const legend = domain.length > 1 ? {} : null;
  return /** @type {const} */ ({ field: "machine", scale: { domain, range }, legend });
}

/** A click on an entry of the legend brings it forward, or puts it back. @param {string} field */
function toggle(field) {
  const select = { type: /** @type {const} */ ("point"), fields: [field], toggle: "true" };
  return { name: `by_${field}`, select, bind: /** @type {const} */ ("legend") };
}

/** @param {string[]} fields @param {number} value */
function opacity(fields, value) {
  if (fields.length === 0) return { value };
  const test = { and: fields.map((field) => ({ param: `by_${field}` })) };
  return { condition: { test, value }, value: value / 10 };
}

/** @param {Chart} chart @param {Choice} choice @param {Rows} all @returns {Spec} */
function curves(chart, choice, all) {
  const rows = all.filter((row) => !row.guide);
  const guides = all.filter((row) => row.guide);
  const names = distinct(rows.map((row) => row.series));
  const machines = machineColour(chart, rows);
  const many = machines.scale.domain.length > 1;
  const fields = [...(many ? ["machine"] : []), ...(names.length > 1 ? ["series"] : [])];
  const series = { field: "series", scale: { domain: names }, ...(names.length < 2 && { legend: null }) };
  const color = many || names.length < 2 ? machines : { ...series, scale: { domain: names, range: palette } };
  const neutral = many ? machines : { value: grey };

  const x = position("x", choice.x, all.map((row) => row.x), 0.04);
  const detail = { field: "line" };
  const counts = new Map(rows.map((row) => [row.line, 0]));
  for (const row of rows) counts.set(row.line, (counts.get(row.line) ?? 0) + 1);
  const apart = (/** @type {Rows[0]} */ row) => chart.whiskers || counts.get(row.line) === 1;
  const marks = chart.marks
    .filter((mark) => mark.view === choice.view && choice.x.scale === "bytes")
    .map((mark) => ({ ...mark, machine: chart.machines[mark.machine] }))
    .map((mark) => ({ ...mark, tier: machines.scale.domain.indexOf(mark.machine) }))
    .filter((mark) => mark.tier >= 0 && mark.x > x.scale.domain[0] && mark.x < x.scale.domain[1]);
  const tiers = marks.length > 0 ? Math.min(machines.scale.domain.length, mostTiers) : 0;
  const y = position("y", choice.y, all.flatMap((row) => [row.low, row.high]), 0.05 * (tiers + 1));
  const range = { y: { ...y, field: "low" }, y2: { field: "high" } };
  const byMachine = opacity(many ? ["machine"] : [], 0.9);

  return {
    data: { values: rows },
    height,
    layer: [
      {
        data: { values: marks },
        encoding: { x, color: neutral, opacity: byMachine },
        layer: [
          { mark: { type: "rule", strokeDash: [2, 3] } },
          {
            transform: [{ filter: `datum.tier < ${mostTiers}` }],
            mark: { type: "text", align: "right", baseline: "top", dx: -4, y: { expr: "3 + 13 * datum.tier" } },
            encoding: { text: { field: "label" } },
          },
        ],
      },
      {
        data: { values: guides },
        encoding: { x, y, color: neutral, opacity: byMachine },
        layer: [
          { mark: { type: "line", strokeWidth: 1, strokeDash: [5, 3] }, encoding: { detail } },
          {
            transform: [{ filter: "datum.label" }],
            mark: { type: "text", align: "right", baseline: "bottom", dx: -2, dy: -3 },
            encoding: { text: { field: "label" } },
          },
        ],
      },
      {
        data: { values: rows.filter((row) => !apart(row)) },
        mark: "area",
        encoding: { x, ...range, color, detail, opacity: opacity(fields, 0.17) },
      },
      {
        data: { values: rows.filter(apart) },
        mark: { type: "rule", strokeWidth: 1.5 },
        encoding: { x, ...range, color, opacity: opacity(fields, 0.6) },
      },
      {
        mark: { type: "line", strokeWidth: 2, strokeJoin: "round" },
        encoding: {
          x, y, color, detail,
          order: { field: "order", type: "quantitative" },
          opacity: opacity(fields, 1),
          ...(many && { strokeDash: series }),
        },
      },
      {
        params: fields.map(toggle),
        mark: { type: "point", filled: true, size: 42 },
        encoding: { x, y, color, shape: series, tooltip: { field: "tip" }, opacity: opacity(fields, 1) },
      },
    ],
  };
}

/** @param {Chart} chart @param {Choice} choice @param {Rows} rows @returns {Spec} */
function bars(chart, choice, rows) {
  const color = machineColour(chart, rows);
  const count = color.scale.domain.length;
  const fields = count > 1 ? ["machine"] : [];
  const x = position("y", choice.y, rows.map((row) => row.high), 0.14);
  return {
    data: { values: rows },
    height: Math.max(height, distinct(rows.map((row) => row.series)).length * (8 + 13 * count)),
    encoding: {
      y: { field: "series", sort: null, title: null, axis: { ticks: false, labelPadding: 8 } },
      yOffset: { field: "machine", scale: { domain: color.scale.domain } },
      opacity: opacity(fields, 1),
    },
    layer: [
      { params: fields.map(toggle), mark: "bar", encoding: { x: { ...x, stack: null }, color, tooltip: { field: "tip" } } },
      { mark: { type: "rule", color: "#101828" }, encoding: { x: { ...x, field: "low" }, x2: { field: "high" } } },
      {
        transform: [{ calculate: "formatNumber(datum.y)", as: "text" }],
        mark: { type: "text", align: "left", dx: 5 },
        encoding: { x: { ...x, field: "high" }, text: { field: "text" } },
      },
    ],
  };
}

/** @param {Chart} chart @param {Choice} choice @param {Rows} rows @returns {Spec} */
function heatMap(chart, choice, rows) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const side = (/** @type {"row" | "column"} */ field) => ({
    field,
    title: chart[`${field}_title`],
    scale: { domain: distinct(rows.map((row) => row[field] ?? "")).sort(compare) },
    axis: { domain: false, ticks: false, labelPadding: 6, labelOverlap: true, labelSeparation: 4, labelLimit: 110 },
  });
  const [x, y] = [side("column"), side("row")];
  const values = rows.map((row) => row.y).sort((a, b) => a - b);
  // At least 25% wide, so that noise between equal links does not look like structure.
  const domain = [Math.min(values[0], 0.8 * values[values.length - 1]), values[values.length - 1]];
  const reverse = choice.y.better === "lower";
  const bright = `(datum.y > ${(domain[0] + domain[1]) / 2}) != ${reverse}`;
  const upright = x.scale.domain.some((name) => name.length > 4);
  return {
    data: { values: rows },
    height: Math.min(Math.max(y.scale.domain.length * 60, 120), 400),
    encoding: { x: { ...x, axis: { ...x.axis, labelAngle: upright ? -45 : 0 } }, y, tooltip: { field: "tip" } },
    layer: [
      {
        mark: { type: "rect", stroke: "white", strokeWidth: x.scale.domain.length > 64 ? 0 : 1 },
        encoding: {
          color: {
            field: "y",
            type: "quantitative",
            scale: { scheme: "viridis", domain, reverse },
            legend: { title: choice.y.unit, orient: "right", direction: "vertical", format: "~r" },
          },
        },
      },
      {
        transform: [{ filter: `${x.scale.domain.length <= 12}` }, { calculate: "formatNumber(datum.y)", as: "text" }],
        mark: { type: "text", fontSize: 12, color: { expr: `${bright} ? 'black' : 'white'` } },
        encoding: { text: { field: "text" } },
      },
    ],
  };
}

/** Of nodes. One among thousands must show. @param {Chart} _chart @param {Choice} _choice @param {Rows} rows @returns {Spec} */
function histogram(_chart, _choice, rows) {
  const values = rows.map(({ series, y, values: { gain } }) => {
    const tip = { Nodes: y, "Against the median": `${formatNumber(gain[1])}% to ${formatNumber(gain[2])}%` };
    return { series, y, from: gain[1], to: gain[2], tip };
  });
  const most = Math.max(...values.map((row) => row.y));
  const ticks = [0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000, 30000].filter((tick) => tick <= most);
  return {
    data: { values: values.sort((a, b) => b.y - a.y) },
    height: height / 2,
    params: [toggle("series")],
    mark: { type: "rect", stroke: "white" },
    encoding: {
      x: { field: "from", type: "quantitative", title: "Worse or better than the median (%)", scale: { domain: [-25, 25] } },
      x2: { field: "to" },
      y: { field: "y", type: "quantitative", title: "Nodes", scale: { type: "symlog" }, axis: { values: ticks } },
      y2: { datum: 0 },
      color: { field: "series", scale: { domain: ["slow", "others"], range: [palette[10], palette[0]] } },
      opacity: opacity(["series"], 1),
      tooltip: { field: "tip" },
    },
  };
}

/** @param {Chart} chart @param {Choice} choice @param {Rows} rows @returns {Spec} */
function specOf(chart, choice, rows) {
  const machines = distinct(rows.map((row) => row.machine));
  const subtitle = [machines.length === 1 ? machines[0] : "", choice.view, chart.subtitle];
  return /** @type {Spec} */ ({
    ...{ curves, bars, heat_map: heatMap, histogram }[chart.kind](chart, choice, rows),
    width: "container",
    autosize: { type: "fit-x", contains: "padding" },
    padding: 10,
    title: { text: chart.title, subtitle: subtitle.filter(Boolean).join(" \u00b7 ") },
  });
}

/** @type {import("vega").Config & { font: string, view: object, legend: { title: null } }} */
const theme = {
  font: "Helvetica, Arial, sans-serif",
  view: { stroke: null },
  title: { anchor: "start", fontSize: 16, subtitleFontSize: 12, subtitleColor: grey, subtitlePadding: 5, offset: 12, limit: 520 },
  axis: {
    labelFontSize: 12, titleFontSize: 13, titleFontWeight: "normal", titlePadding: 8, labelLimit: 240,
    labelColor: "#344054", gridColor: "#eaecf0", domainColor: "#98a2b3", tickColor: "#98a2b3",
  },
  legend: {
    title: null, orient: "bottom", columns: 3, labelFontSize: 12, labelLimit: 220, symbolOpacity: 1,
    symbolBaseFillColor: grey, symbolBaseStrokeColor: "transparent", titleFontWeight: "normal",
    layout: { bottom: { direction: "vertical", margin: 6 } },
  },
};
