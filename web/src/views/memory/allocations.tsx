import { untracked } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { asWords, counted, formatBytes, formatDuration } from "../../base/format.ts";
import { clamp, shareOf } from "../../base/scale.ts";
import type { Token } from "../../base/theme.ts";
import { Loader } from "../../data/loader.ts";
import { formatPlace, tellingFrame } from "../../data/names.ts";
import { CallStack } from "../../parts/call_stack.tsx";
import { catalog, extent, feed, pulse } from "../../state/session.ts";
import { view } from "../../state/viewport.ts";
import { formatTimeIn } from "../../time/axis.ts";
import { READOUT_PIXELS, TimeChart, type Trace } from "../../time/time_chart.tsx";
import { deviceTrace } from "../../time/traces.ts";
import { Card, Empty, Facts } from "../../widgets/card.tsx";
import { type Curve, NO_CURVE } from "../../widgets/curve.ts";
import { type Column, numberColumn, Table } from "../../widgets/table.tsx";
import type { Device, Memory, MemoryKind } from "../../wire/index.ts";

type Block = Memory["blocks"][number];

interface Held extends Pick<Memory, "blocks" | "block_count"> {
  readonly levels: readonly { readonly device: number; readonly kind: MemoryKind; readonly curve: Curve }[];
}

const COLOURS: Readonly<Record<MemoryKind, Token>> = {
  device: "teal",
  pooled: "blue",
  pinned: "orange",
  managed: "violet",
  host: "pink",
};

/** Each bucket shows its extremes, and then the level that it left until the next. */
function curveOfLevel(
  { before, start, min, max, last }: Memory["levels"][number],
  from: number,
  to: number,
  width: number,
): Curve {
  const x = [from, ...start.flatMap((at, row) => [at, Math.min(at + width, start[row + 1] ?? Infinity)])].map((at) =>
    Math.max(at, from),
  );
  const paired = (within: readonly number[]) => [
    before,
    ...last.flatMap((level, row) => [within[row] as number, level]),
  ];
  return { x, end: [...x.slice(1), to], y: paired(last), low: paired(min), high: paired(max) };
}

const loader = new Loader<Held>({
  fetch: async (_, window) => {
    const { levels, blocks, block_count } = await feed.ask("memory", window);
    const [to, width] = [Math.min(window.to, extent().to), (window.to - window.from) / window.pixels];
    const curves = levels.map((level) => ({ ...level, curve: curveOfLevel(level, window.from, to, width) }));
    return () => ({ levels: curves, blocks, block_count });
  },
  margin: () => 0,
  refreshMs: 250,
});

/** For text, which must not be rendered again for each frame. */
function held(): Held | null {
  void pulse.value;
  return untracked(() => loader.read(0, READOUT_PIXELS));
}

/** Memory of the host belongs to no device, and shows with each. */
const isOn = (device: Device) => (row: { device: number }) => row.device === device.id || row.device === 0;

export function InUse({ device }: { device: Device }): JSX.Element {
  const traces = (held()?.levels ?? []).filter(isOn(device)).map(
    ({ kind, device: owner }): Trace => ({
      label: asWords(kind),
      colour: COLOURS[kind],
      filled: true,
      isLevel: true,
      read: (pixels) =>
        loader.read(0, pixels)?.levels.find((level) => level.kind === kind && level.device === owner)?.curve ??
        NO_CURVE,
    }),
  );
  return (
    <TimeChart
      title="Memory in use"
      note={device.memory_bytes > 0 && `of ${formatBytes(device.memory_bytes)}`}
      span={6}
      height={150}
      y={{ unit: "B", from: 0 }}
      traces={[
        ...deviceTrace(device, "memory_used_bytes", "By the driver's count", "grey", { isLevel: true }),
        ...traces,
      ]}
      absent={<Empty title="No allocations in the view">Those from before the recording began are not known.</Empty>}
    />
  );
}

function Lifetime({ block }: { block: Block }): JSX.Element {
  const percent = (time: number): number => 100 * clamp(shareOf(view.peek(), time), 0, 1);
  const [left, right] = [percent(block.start_ns), percent(block.end_ns ?? extent().to)];
  return (
    <span class="meter lifetime">
      <i style={{ marginLeft: `${left}%`, width: `${right - left}%`, background: `var(--${COLOURS[block.kind]})` }} />
    </span>
  );
}

function placeOf(block: Block): string {
  const frame = tellingFrame(catalog.frames(block.stack));
  return frame ? `${frame.function} ${formatPlace(frame)}` : "";
}

const lifeOf = ({ start_ns, end_ns }: Block): string =>
  end_ns === null ? "not freed" : formatDuration(end_ns - start_ns);

const COLUMNS: readonly Column<Block>[] = [
  numberColumn("Size", ({ bytes }) => bytes, formatBytes),
  { title: "Kind", cell: ({ kind }) => kind, value: ({ kind }) => kind },
  {
    title: "In use",
    help: "Within the view",
    cell: (block) => <Lifetime block={block} />,
    value: ({ start_ns }) => start_ns,
  },
  { title: "For", kind: "number", cell: lifeOf, value: ({ start_ns, end_ns }) => (end_ns ?? Infinity) - start_ns },
  {
    title: "Allocated in",
    kind: "name",
    cell: (block) => placeOf(block) || <span class="absent">n/a</span>,
    value: placeOf,
  },
];

export function Blocks({ device }: { device: Device }): JSX.Element {
  const [chosen, choose] = useState<Block | null>(null);
  const found = held();
  // A report's snapshot answers with the blocks of the whole run.
  const isInView = ({ start_ns, end_ns }: Block): boolean =>
    start_ns <= view.peek().to && (end_ns ?? Infinity) >= view.peek().from;
  const blocks = found?.blocks.filter(isOn(device)).filter(isInView) ?? [];
  if (!found || blocks.length === 0) {
    return (
      <Card title="Allocations">
        <Empty title="No allocations in the view" />
      </Card>
    );
  }
  const isChosen = (block: Block): boolean => block.start_ns === chosen?.start_ns && block.bytes === chosen.bytes;
  const shown = blocks.find(isChosen) ?? (blocks[0] as Block);
  const note =
    found.block_count > found.blocks.length
      ? `the largest of ${counted(found.block_count, "block")}`
      : counted(blocks.length, "block");
  return (
    <>
      <Card title="Allocations" note={`${note} in the view`} span={8}>
        <Table
          label="Allocations"
          columns={COLUMNS}
          rows={blocks}
          page={7}
          onPick={choose}
          isPicked={(block) => block === shown}
        />
      </Card>
      <Card title="Block" note={formatBytes(shown.bytes)} span={4}>
        <Facts
          facts={[
            ["Allocated at", formatTimeIn(view.peek(), shown.start_ns)],
            ["Freed at", shown.end_ns === null ? "not freed" : formatTimeIn(view.peek(), shown.end_ns)],
            ["Process", catalog.processes.get(shown.process)?.pid],
          ]}
        />
        {shown.stack ? (
          <>
            <h3>
              Stack <span class="muted">its own, or the nearest sample's</span>
            </h3>
            <CallStack frames={catalog.frames(shown.stack)} />
          </>
        ) : (
          <Empty title="No stack">The host's stacks were not sampled when it was allocated.</Empty>
        )}
      </Card>
    </>
  );
}
