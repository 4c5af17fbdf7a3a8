"use strict";

/**
 * Adds a menu to `parent` if there is a choice.
 * @param {Element} parent @param {string} title @param {string[]} options
 * @param {(index: number) => void} choose
 */
function addMenu(parent, title, options, choose) {
  if (options.length < 2) return;
  const menu = document.createElement("select");
  menu.name = title;
  menu.append(...options.map((option) => new Option(option || "default")));
  menu.onchange = () => choose(menu.selectedIndex);
  parent.appendChild(document.createElement("label")).append(title, menu);
}

/**
 * Vega keeps names as keys of plain objects, so one such as "constructor" gets an invisible suffix.
 * @param {string} _key @param {unknown} value
 */
const asKey = (_key, value) => (typeof value === "string" && value in {} ? `${value}\u2060` : value);

/** Draws the chart that `figure` holds as JSON, and again after each choice. @param {HTMLElement} figure */
async function show(figure) {
  /** @type {Chart} */
  const chart = JSON.parse(figure.querySelector("script")?.text ?? "", asKey);
  const drawing = figure.appendChild(document.createElement("div"));
  const menus = figure.appendChild(document.createElement("form"));
  const views = distinct(chart.points.map((point) => point.view));
  /** @type {Choice} */
  const choice = { view: views[0], x: chart.x[0] ?? chart.y[0], y: chart.y[0] };
  let finalize = () => {};

  async function draw() {
    finalize();
    const rows = rowsOf(chart, choice);
    if (rows.every((row) => row.guide)) {
      drawing.textContent = `${chart.title}: there are no figures for this choice.`;
      return;
    }
    ({ finalize } = await vegaEmbed(drawing, specOf(chart, choice, rows), {
      mode: "vega-lite",
      config: theme,
      renderer: rows.length > 2000 ? "canvas" : "svg",
      // The other actions would send the figures to an editor on the web.
      actions: { export: true, source: false, compiled: false, editor: false },
      scaleFactor: { png: 3 },
      downloadFileName: chart.title.toLowerCase().replace(/\W+/g, "-"),
    }));
  }

  /** @param {Partial<Choice>} change */
  async function update(change) {
    figure.ariaBusy = "true";
    Object.assign(choice, change);
    if (chart.x.length === 0) choice.x = choice.y;
    await draw().catch((error) => {
      drawing.textContent = `${chart.title} could not be drawn: ${error}`;
      console.error(error);
    });
    figure.ariaBusy = "false";
  }

  addMenu(menus, "Show", chart.y.map(axisTitle), (index) => update({ y: chart.y[index] }));
  addMenu(menus, "against", chart.x.map(axisTitle), (index) => update({ x: chart.x[index] }));
  addMenu(menus, "Case", views, (index) => update({ view: views[index] }));
  await update({});
}

async function main() {
  const figures = document.querySelectorAll("figure");
  if (!["vega", "vegaLite", "vegaEmbed"].every((library) => library in window)) {
    for (const figure of figures) {
      figure.textContent = "This chart needs the internet: nodebench was built without npm, so the page only links its libraries.";
      figure.ariaBusy = "false";
    }
    return;
  }
  vega.expressionFunction("formatBytes", formatBytes);
  vega.expressionFunction("formatNumber", formatNumber);
  for (const figure of figures) {
    await show(figure);
    await new Promise((resume) => setTimeout(resume)); // the page can be read meanwhile
  }
}

main();
