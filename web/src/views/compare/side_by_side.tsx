import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatDuration } from "../../base/format.ts";
import { lanesOf, type Slice } from "../../data/lanes.ts";
import type { Diff, Report } from "../../state/documents.ts";
import { complain } from "../../state/session.ts";
import { WorkStrip } from "../../time/work_strip.tsx";
import { Card } from "../../widgets/card.tsx";
import { openFeed, type Verdict } from "../../wire/index.ts";

const STEPS_SHOWN = 2.2;
const PIXELS = 2000;

/** The judged device's work from the start of the steady part on, with that start at 0. */
async function steadyWork(recording: number, length: number): Promise<Slice[]> {
  const feed = openFeed(recording);
  try {
    feed.subscribe({ channels: ["profiler"], tracks: [] });
    const { report, range } = await new Promise<Verdict>((resolve) => feed.on("verdict", resolve));
    const { steady, devices } = report as unknown as Report;
    const from = steady ? Math.round(steady.from_us * 1000) : range.from;
    const index = devices[steady?.device ?? 0]?.index;
    const judged = [...feed.catalog.devices.values()].find(({ device_index }) => device_index === index);
    const tracks = [...feed.catalog.tracks.values()].filter(({ device }) => device === judged?.id).map(({ id }) => id);
    const { rows } = await feed.ask("history", { from, to: from + length, pixels: PIXELS, tracks, series: [] });
    const slices = lanesOf(rows, tracks, feed.catalog, length / PIXELS).work?.[0] ?? [];
    return slices.map((slice) => ({ ...slice, from: slice.from - from, to: slice.to - from }));
  } finally {
    feed.close();
  }
}

export function SideBySide({ diff }: { diff: Diff }): JSX.Element {
  const [work, setWork] = useState<readonly Slice[][]>([]);
  const length = Math.ceil(
    Math.max(1e-3, diff.a.mean_ms, diff.b.mean_ms) * 1e6 * (diff.unit === "step" ? STEPS_SHOWN : 1),
  );
  useEffect(() => {
    Promise.all([steadyWork(0, length), steadyWork(1, length)]).then(setWork, complain);
  }, [length]);
  const strip = () => ({
    x: { from: 0, to: length, format: (ns: number) => (ns === 0 ? "0" : formatDuration(ns)) },
    lanes: ["A", "B"].map((label, side) => ({ label, slices: work[side] ?? [] })),
  });
  return (
    <Card
      title="Side by side"
      note={diff.unit === "step" ? "the first steady steps of each, on one scale" : "on one scale"}
    >
      <WorkStrip label="The device's work in A and in B" strip={strip} height={100} />
    </Card>
  );
}
