// What chart.cpp writes into each <figure>, and what the libraries' bundles define.

declare const vega: typeof import("vega");
declare const vegaEmbed: typeof import("vega-embed").default;
type Spec = import("vega-lite").TopLevelSpec;

interface Quantity {
  name: string;
  title: string;
  unit?: string;
  /** Linear from zero if absent. */
  scale?: "log" | "log2" | "bytes";
  better?: "lower";
}

interface Point {
  machine: number;
  series: string;
  view: string;
  case: string;
  samples: number;
  /** Median, least and greatest, by the quantity's name. */
  values: Record<string, [number, number, number]>;
  row?: string;
  column?: string;
  guide?: boolean;
  label?: string;
}

interface Chart {
  kind: "curves" | "bars" | "heat_map" | "histogram";
  title: string;
  subtitle: string;
  machines: string[];
  x: Quantity[];
  y: Quantity[];
  points: Point[];
  marks: { machine: number; view: string; x: number; label: string }[];
  whiskers?: boolean;
  row_title?: string;
  column_title?: string;
}

/** What the reader has chosen of a chart. */
interface Choice {
  view: string;
  x: Quantity;
  y: Quantity;
}
