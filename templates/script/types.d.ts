/** A part of an ECharts option, or an item that ECharts passes back. */
type Option = Record<string, any>;

/** A unit's scales from the smallest, as size and suffix. */
type Ladder = [number, string][];

/** The JSON of chart.Spec in Go. */
interface Spec {
  option: Option;
  value: Ladder;
  x?: Ladder;
  rows?: Row[];
  targets?: string[];
  log?: boolean;
  linear?: boolean;
  reach?: number[];
  case?: string;
  trend?: TrendSource;
  changes?: Change[];
}

/** One row of a plot of changes, in percent. */
interface Change {
  label: string;
  text: string;
  tone: string;
  delta: number;
  low: number | null;
  high: number | null;
  budget: number;
}

interface TrendSource {
  id: string;
  shard: string;
  root: string;
  color: string;
}

interface Point {
  index: number;
  time: number;
  value: number;
  machine: string;
  page: string;
  commit: { Text: string; URL: string };
}

/** A loaded series. Bands and marks are as in chart.TrendHead in Go. */
interface Trend {
  points: Point[];
  bands: [number, number[]][];
  marks: [number, string, string][];
  /** The points in the chosen period, and the one that the reader has chosen. */
  shown: Point[];
  chosen: Point;
  /** Where a point lies on the x axis. */
  place(point: Point): number;
}

interface Row {
  heading?: boolean;
  target?: string;
  case?: string;
  color?: string;
  marks?: (number | null)[];
}

/** How the page and cmd/viewer call each other. A problem is empty where there is none. */
interface ViewerHost {
  read(path: string, done: (text: string, problem: string) => void): void;
  ask?(request: string, done: (answer: string, problem: string) => void): void;
}

/** Go's loader, which comes with the viewer. */
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

type RenderItem = (
  item: { dataIndex: number },
  api: { coord(point: number[]): number[]; size(extent: number[]): number[] },
) => Option;

interface Chart {
  setOption(option: Option, replace: boolean): void;
  resize(size: { width: number; height: number }): void;
  convertToPixel(axis: Option, place: number): number;
  convertFromPixel(axis: Option, pixel: number): number;
}

declare const echarts: { init(element: HTMLElement, theme: null, options: Option): Chart };

/** The text of html/shared.html, which Go puts before the scripts. */
declare const sharedTemplates: string;

interface Window {
  benchpubHost?: ViewerHost;
  /** What the data file that ran last holds. */
  benchpubData?: unknown;
}
