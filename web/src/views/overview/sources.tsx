import type { JSX } from "preact";
import { asSentence, asWords, formatCount } from "../../base/format.ts";
import { listed, titleOf } from "../../data/devices.ts";
import { catalog, verdict } from "../../state/session.ts";
import { Card } from "../../widgets/card.tsx";
import { type Column, Table } from "../../widgets/table.tsx";
import type { Source } from "../../wire/index.ts";

function subjectOf(source: Source): string {
  const [device, process] = [catalog.devices.get(source.device), catalog.processes.get(source.process)];
  return device ? titleOf(device) : process ? `Process ${process.pid}` : "";
}

const COLUMNS: readonly Column<Source>[] = [
  { title: "Source", cell: ({ kind, name }) => asWords(kind === "custom" ? name : kind) },
  { title: "Of", cell: subjectOf },
  {
    title: "Method",
    kind: "text",
    cell: ({ method, why }) => (
      <>
        {method || (why ? "" : "As in the file")} <span class="muted">{why}</span>
      </>
    ),
  },
];

/** What was measured and how, and what was lost. */
export function Sources(): JSX.Element {
  const sources = listed(catalog.sources).filter(({ kind, name }) => kind !== "custom" || name !== "topology");
  const problems = listed(catalog.problems);
  const [doubts, cost] = [verdict.value?.loss.doubts ?? [], verdict.value?.tracing_cost];
  return (
    <>
      <Card title="Sources" span={7}>
        {sources.length > 0 ? (
          <Table label="Sources" columns={COLUMNS} rows={sources} page={6} />
        ) : (
          <p class="muted">The recording does not say how it was measured.</p>
        )}
      </Card>
      <Card title="Loss and cost" span={5}>
        {problems.every(({ kind }) => kind === "notice") && <p>No event was lost.</p>}
        {problems.map(({ id, kind, count, detail, fix }) => (
          <p key={id}>
            {kind !== "notice" && (
              <span class="badge warning">{asWords(kind) + (count > 1 ? `: ${formatCount(count)}` : "")}</span>
            )}{" "}
            {asSentence(detail)} <span class="muted">{fix}</span>
          </p>
        ))}
        {doubts.map(({ detail }) => (
          <p key={detail}>{detail}</p>
        ))}
        {cost && (
          <p class="muted">
            Tracing cost the program an estimated{" "}
            {cost.most_pct < 0.1 ? "0.1% or less" : `${cost.least_pct.toFixed(1)} to ${cost.most_pct.toFixed(1)}%`}.
          </p>
        )}
      </Card>
    </>
  );
}
