import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { lengthOf, type Range, valueAt } from "../base/scale.ts";
import { devices, listed } from "../data/devices.ts";
import { Loader } from "../data/loader.ts";
import { faults, wholeRun } from "../data/spans.ts";
import { catalog, extent, feed } from "../state/session.ts";
import { isFollowing, show, view } from "../state/viewport.ts";
import { xIn } from "../widgets/axes.ts";
import { Canvas, type Paper, pointOf } from "../widgets/canvas.tsx";
import { type Rows, SPAN_KINDS } from "../wire/index.ts";
import { activityOf } from "./traces.ts";

const COLUMNS = 1000;

interface Activity {
  readonly range: Range;
  readonly shares: Float64Array;
}

/** The share of each column in which a device had work, by its streams or else by its sensors. */
function activityIn(rows: Rows, range: Range, count: number): Activity {
  const shares = new Float64Array(count);
  const width = lengthOf(range) / count;
  const add = (from: number, length: number, density: number): void => {
    const [start, end] = [(from - range.from) / width, (from + length - range.from) / width];
    for (let column = Math.max(0, Math.floor(start)); column < Math.min(end, count); column++) {
      shares[column] = (shares[column] as number) + density * (Math.min(end, column + 1) - Math.max(start, column));
    }
  };
  const isWork = (kind: number | undefined): boolean => ["kernel", "copy", "set"].includes(SPAN_KINDS[kind ?? 0] ?? "");
  for (const { start, duration, kind } of rows.spans) {
    for (const [row, from] of start.entries()) if (isWork(kind[row])) add(from, duration[row] as number, 1);
  }
  for (const { start, width, covered } of rows.spanBuckets.filter(({ kind }) => isWork(kind))) {
    for (const [row, from] of start.entries()) add(from, width, (covered[row] as number) / width);
  }
  for (const { start, width, mean } of rows.sampleBuckets) {
    for (const [row, from] of start.entries()) add(from, width, (mean[row] as number) / 100);
  }
  for (const { start, values } of rows.samples) {
    for (const column of values.values()) {
      for (const [row, from] of start.entries())
        add(from, (start[row + 1] ?? from) - from, (column[row] as number) / 100 || 0);
    }
  }
  return { range, shares };
}

const activity = new Loader<Activity>({
  fetch: async (_, window) => {
    const streams = listed(catalog.tracks).filter((track) => track.device);
    const tracks = streams.map(({ id }) => id);
    const series = tracks.length > 0 ? [] : devices.peek().flatMap((device) => activityOf(device)?.series.id ?? []);
    const { rows } = await feed.ask("history", { ...window, tracks, series });
    const found = activityIn(rows, window, window.pixels);
    const count = new Set(streams.map(({ device }) => device)).size || series.length || 1;
    return () => ({ ...found, shares: found.shares.map((share) => Math.min(1, share / count)) });
  },
  range: wholeRun,
  // Room for a live run to grow into.
  margin: (length) => length / 4,
  refreshMs: 1000,
});

function draw({ pen, theme, width, height }: Paper): void {
  const found = activity.read(0, COLUMNS);
  // While following, the whole run hardly changes from frame to frame.
  const [whole, shown] = [wholeRun(), isFollowing.value ? view.peek() : view.value];
  const box = { left: 0, top: 0, width, height };
  const xOf = (time: number): number => Math.max(0, Math.min(width, xIn(box, whole, time)));
  if (found) {
    pen.beginPath();
    pen.moveTo(xOf(found.range.from), height);
    found.shares.forEach((share, column) => {
      for (const edge of [column, column + 1]) {
        pen.lineTo(xOf(valueAt(found.range, edge / found.shares.length)), height - share * (height - 4));
      }
    });
    pen.lineTo(xOf(found.range.to), height);
    pen.fillStyle = theme.grey;
    pen.globalAlpha = 0.6;
    pen.fill();
  }
  const left = Math.min(width - 3, xOf(shown.from));
  const across = Math.max(3, xOf(shown.to) - left);
  pen.fillStyle = pen.strokeStyle = theme.accent;
  pen.globalAlpha = 0.18;
  pen.fillRect(left, 0, across, height);
  pen.globalAlpha = 1;
  pen.strokeRect(left + 0.5, 0.5, across - 1, height - 1);
  pen.fillStyle = theme.critical;
  for (const fault of faults.read(0, 1) ?? []) pen.fillRect(xOf(fault.time_ns) - 1, 0, 2, height);
}

/** The whole run, with the view marked. A drag over it shows that part, and a click moves the view there. */
export function Minimap(): JSX.Element {
  const pressed = useRef<{ x: number; time: number } | null>(null);
  const timeOf = (event: PointerEvent): number =>
    valueAt(extent(), pointOf(event).x / (event.currentTarget as Element).clientWidth);

  function drag(event: PointerEvent): void {
    const press = pressed.current;
    if (!press) return;
    const time = timeOf(event);
    const half = lengthOf(view.peek()) / 2;
    if (Math.abs(event.clientX - press.x) > 3)
      show({ from: Math.min(time, press.time), to: Math.max(time, press.time) });
    else if (event.type === "pointerup") show({ from: time - half, to: time + half });
    if (event.type === "pointerup") pressed.current = null;
  }

  return (
    <div class="minimap" title="Device activity over the whole run. Drag to show a part.">
      <Canvas
        label="Device activity over the whole run"
        draw={draw}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          pressed.current = { x: event.clientX, time: timeOf(event) };
        }}
        onPointerMove={drag}
        onPointerUp={drag}
      />
    </div>
  );
}
