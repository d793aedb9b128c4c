import type { JSX } from "preact";
import { formatMicroseconds, formatPlain } from "../../base/format.ts";
import type { Token } from "../../base/theme.ts";
import { nameColumn } from "../../parts/kernels.tsx";
import type { Change, Diff } from "../../state/documents.ts";
import { Card, Empty, Meter, Swatch } from "../../widgets/card.tsx";
import { type Column, numberColumn, Table } from "../../widgets/table.tsx";

const LEAST_FULL_BAR = 0.05;

/** All bars have one scale, so that a small change never looks large. */
function changeColumns({ parts, idle, kernels, a }: Diff): Column<Change>[] {
  const largest = Math.max(
    a.mean_ms * 1000 * LEAST_FULL_BAR,
    ...[...parts, ...idle, ...kernels].map(({ change_us }) => Math.abs(change_us)),
  );
  const cell = ({ change_us }: Change): JSX.Element => (
    <span class="metered wide">
      <Meter share={Math.abs(change_us) / largest} colour={change_us > 0 ? "var(--critical)" : "var(--good)"} />
      {change_us === 0 ? "0" : `${change_us > 0 ? "+" : "−"}${formatMicroseconds(Math.abs(change_us))}`}
    </span>
  );
  return [
    numberColumn("A", ({ a_us }) => a_us, formatMicroseconds),
    numberColumn("B", ({ b_us }) => b_us, formatMicroseconds),
    { title: "Change", kind: "number", value: ({ change_us }) => change_us, cell },
  ];
}

type PartChange = Change & { readonly label: string; readonly colour: Token };

export function PartChanges({ parts, diff }: { parts: readonly PartChange[]; diff: Diff }): JSX.Element {
  const name: Column<PartChange> = {
    title: "Part",
    kind: "name",
    cell: ({ label, colour }) => [<Swatch key="colour" colour={`var(--${colour})`} />, label],
  };
  const rows = [...parts].sort((a, b) => Math.abs(b.change_us) - Math.abs(a.change_us));
  return (
    <Card title="Time" note={`for each ${diff.unit}`} span={5}>
      <Table label="Changes in time" columns={[name, ...changeColumns(diff)]} rows={rows} />
    </Card>
  );
}

export function KernelChanges({ diff }: { diff: Diff }): JSX.Element {
  const { kernels, unit } = diff;
  type Row = Diff["kernels"][number];
  const calls: Column<Row> = {
    title: "Calls",
    kind: "number",
    cell: ({ a_count, b_count }) => [...new Set([a_count, b_count].map(formatPlain))].join(" → "),
  };
  return (
    <Card title="Kernels" note={`for each ${unit}, those that changed most`} span={7}>
      {kernels.length === 0 ? (
        <Empty title="Neither has kernels" />
      ) : (
        <Table<Row>
          label="Changes in kernels"
          columns={[nameColumn, calls, ...changeColumns(diff)]}
          rows={kernels}
          page={8}
        />
      )}
    </Card>
  );
}
