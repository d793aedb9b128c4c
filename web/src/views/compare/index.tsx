import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { asSentence, asWords, counted, formatDuration, formatPercent } from "../../base/format.ts";
import { lookOfCause, lookOfPart, type Part, PartsBar } from "../../parts/time_account.tsx";
import type { Diff } from "../../state/documents.ts";
import { feed, hello, messageOf } from "../../state/session.ts";
import { Card, Empty, Swatch } from "../../widgets/card.tsx";
import { KernelChanges, PartChanges } from "./changes.tsx";
import { SideBySide } from "./side_by_side.tsx";

export function Compare(): JSX.Element {
  const titles = hello.value?.recordings ?? [];
  const [diff, setDiff] = useState<Diff | string | null>(null);
  useEffect(() => {
    if (titles.length < 2) return;
    feed.ask("diff", {}).then(
      (answer) => setDiff(answer.diff as unknown as Diff),
      (error) => setDiff(messageOf(error)),
    );
  }, [titles]);

  if (titles.length < 2) {
    return (
      <Empty title="There is only one recording">
        Serve two to see what changed between them, part by part and kernel by kernel.
        <pre>warpglass serve before.warp after.warp</pre>
      </Empty>
    );
  }
  if (diff === null) return <Empty title="Comparing…" />;
  if (typeof diff === "string") return <Empty title="They cannot be compared">{diff}</Empty>;
  return (
    <div class="cards scrolls">
      <Outcome diff={diff} titles={titles} />
      <FindingChanges diff={diff} />
      <SideBySide diff={diff} />
      <PartChanges parts={partsOf(diff)} diff={diff} />
      <KernelChanges diff={diff} />
    </div>
  );
}

/** With idle time parted by cause. */
function partsOf({ parts, idle }: Diff) {
  return [
    ...parts
      .filter(({ name }) => name !== "idle" || idle.length === 0)
      .map((part) => ({ ...part, ...lookOfPart(part.name) })),
    ...idle.map((part) => ({ ...part, ...lookOfCause(part.cause) })),
  ].filter(({ a_us, b_us }) => a_us > 0 || b_us > 0);
}

function headlineOf({ direction, speedup, change_pct, unit }: Diff): string {
  if (direction === "unchanged" || !speedup) return `No change can be told from noise, ${unit} for ${unit}.`;
  const factor = direction === "faster" ? speedup : 1 / speedup;
  return factor >= 1.5
    ? `B is ${factor.toFixed(1)} times ${direction} than A.`
    : `B takes ${formatPercent(Math.abs(change_pct ?? 0))} ${direction === "faster" ? "less" : "more"} time than A.`;
}

function Outcome({ diff, titles }: { diff: Diff; titles: readonly string[] }): JSX.Element {
  const { change_pct, change_low_pct: low, change_high_pct: high } = diff;
  const signed = (percent: number | null): string =>
    percent === null ? "n/a" : `${percent > 0 ? "+" : ""}${percent.toFixed(1)}%`;
  const longest = 1000 * Math.max(diff.a.mean_ms, diff.b.mean_ms);
  const parts = partsOf(diff);
  return (
    <Card
      title="Outcome"
      note={`time of a ${diff.unit} ${signed(change_pct)}${low === null ? "" : `, between ${signed(low)} and ${signed(high)}`}`}
      span={7}
    >
      <p class={`verdict ${{ faster: "good", slower: "critical", unchanged: "" }[diff.direction]}`}>
        {headlineOf(diff)}
      </p>
      {(["a", "b"] as const).map((side, place) => (
        <div key={side} class="stack tight">
          <div class="row">
            <b>{side.toUpperCase()}</b>
            <span class="cut grow">{titles[place]}</span>
            {diff.unit === "step" && <span class="muted">{counted(diff[side].steps, "step")} of</span>}
            <b>{formatDuration(diff[side].mean_ms * 1e6)}</b>
          </div>
          <PartsBar parts={parts.map((part): Part => ({ ...part, us: part[`${side}_us`] }))} whole={longest} />
        </div>
      ))}
      <span class="legend">
        {parts.map(({ label, colour }) => (
          <span key={label}>
            <Swatch colour={`var(--${colour})`} />
            {label}
          </span>
        ))}
      </span>
      {diff.notes.map((note) => (
        <p key={note} class="muted">
          {asSentence(note)}
        </p>
      ))}
    </Card>
  );
}

const FATES = [
  ["new", "New in B", "critical"],
  ["gone", "Gone", "good"],
  ["both", "In both", "warning"],
] as const;

function FindingChanges({ diff: { findings } }: { diff: Diff }): JSX.Element {
  const lines = FATES.flatMap(([fate, word, tone]) =>
    findings[fate].map(({ cause, summary }) => (
      <div key={`${fate} ${cause}`}>
        <div class="row">
          <h3>{asWords(cause)}</h3>
          <span class={`badge ${tone}`}>{word}</span>
        </div>
        <p>{summary}</p>
      </div>
    )),
  );
  return (
    <Card title="Findings" span={5}>
      {lines.length > 0 ? lines : <Empty title="Neither has any" />}
    </Card>
  );
}
