import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { COPY_COLOUR, colourOfName } from "../../base/colours.ts";
import {
  asWords,
  formatBytes,
  formatCount,
  formatDuration,
  formatMicroseconds,
  formatPercent,
  formatSi,
} from "../../base/format.ts";
import { formatInstant } from "../../base/time_labels.ts";
import { formatReading, labelOf } from "../../data/devices.ts";
import { shortKernelName } from "../../data/names.ts";
import { CallStack } from "../../parts/call_stack.tsx";
import { totalTimeOf } from "../../parts/kernels.tsx";
import { Section } from "../../parts/section.tsx";
import type { Kernel } from "../../state/documents.ts";
import { pick, picked, visit } from "../../state/focus.ts";
import { catalog, verdict } from "../../state/session.ts";
import { type Fact, Facts, Swatch } from "../../widgets/card.tsx";
import type { Span, SpanDetails } from "../../wire/index.ts";
import { nameOfTrack } from "./track_row.tsx";

const MOST_LISTED_WORK = 8;
const SHOWN_READINGS = ["sm_active_pct", "tensor_active_pct", "warp_occupancy_pct", "dram_read_pct", "dram_write_pct"];

const titleOfSpan = (span: Span): string =>
  span.kind === "kernel" ? shortKernelName(catalog.text(span.name)) : catalog.text(span.name);

export function SpanPanel(): JSX.Element | null {
  const details = picked.value;
  const trackId = details?.span.track;
  useEffect(() => document.querySelector(`[data-track="${trackId}"]`)?.scrollIntoView({ block: "nearest" }), [trackId]);
  if (!details) return null;
  const { span, launch, work, within, stack, stack_offset_ns } = details;
  const name = catalog.text(span.name);
  const kernel = span.kind === "kernel" ? verdict.value?.kernels.find((known) => known.name === name) : undefined;
  return (
    <>
      <section class="section" aria-label={asWords(span.kind)}>
        <div class="row">
          <span class="muted grow">
            <Swatch colour={span.kind === "copy" || span.kind === "set" ? COPY_COLOUR : colourOfName(name)} />
            {asWords(span.kind === "op" ? "operator" : span.kind)}
          </span>
          <button type="button" class="link" onClick={() => pick(null)}>
            Close
          </button>
        </div>
        <h2 class="span-name">{titleOfSpan(span)}</h2>
        <Facts facts={factsOf(span)} />
      </section>
      {launch && (
        <Section title="Launch" note={`${formatDuration(Math.max(0, span.start_ns - launch.start_ns))} earlier`}>
          <SpanLinks spans={[launch]} />
        </Section>
      )}
      {work.length > 0 && (
        <Section title="Launched" note={work.length > MOST_LISTED_WORK ? `the first ${MOST_LISTED_WORK}` : undefined}>
          <SpanLinks spans={work.slice(0, MOST_LISTED_WORK)} />
        </Section>
      )}
      {within.length > 0 && (
        <Section title="Within" note="innermost first">
          <SpanLinks spans={[...within].reverse().slice(0, MOST_LISTED_WORK)} />
        </Section>
      )}
      {kernel && <AllLaunches kernel={kernel} />}
      <Readings details={details} />
      {stack !== 0 && (
        <Section
          title="Stack"
          note={stack_offset_ns ? `sampled ${formatDuration(Math.abs(stack_offset_ns))} away` : undefined}
        >
          <CallStack frames={catalog.frames(stack)} />
        </Section>
      )}
      {titleOfSpan(span) !== name && (
        <Section title="Full name">
          <pre>{name}</pre>
        </Section>
      )}
    </>
  );
}

function factsOf(span: Span): Fact[] {
  const [track, shape] = [catalog.tracks.get(span.track), catalog.shapes.get(span.shape)];
  const sizes = (...all: number[]): string => all.join(" × ");
  return [
    ["Duration", <b key="duration">{formatDuration(span.duration_ns)}</b>],
    ["Start", formatInstant(span.start_ns, 1)],
    ["On", track && nameOfTrack(track)],
    ["Error", span.status !== 0 && <span class="critical">code {span.status}</span>],
    ["Size", span.bytes > 0 && formatBytes(span.bytes)],
    ["Rate", span.bytes > 0 && span.duration_ns > 0 && formatSi((1e9 * span.bytes) / span.duration_ns, "B/s")],
    ["Grid", shape && sizes(shape.grid_x, shape.grid_y, shape.grid_z)],
    ["Block", shape && (shape.block_x ? sizes(shape.block_x, shape.block_y, shape.block_z) : "the driver's choice")],
    ["Registers", shape?.registers ? `${shape.registers} a thread` : null],
    ["Shared memory", shape?.shared_bytes ? `${formatBytes(shape.shared_bytes)} a block` : null],
    ["Local memory", shape?.local_bytes ? `${formatBytes(shape.local_bytes)} a thread` : null],
    ["Graph", span.graph || null],
    ["Inputs", span.inputs !== 0 && <code>{catalog.text(span.inputs)}</code>],
  ];
}

function SpanLinks({ spans }: { spans: readonly Span[] }): JSX.Element {
  return (
    <ul class="shares">
      {spans.map((span, place) => (
        <li key={place}>
          <button type="button" class="link cut" title={titleOfSpan(span)} onClick={() => visit(span)}>
            {titleOfSpan(span)}
          </button>
          <span class="muted">{formatDuration(span.duration_ns)}</span>
        </li>
      ))}
    </ul>
  );
}

function AllLaunches({ kernel }: { kernel: Kernel }): JSX.Element {
  const { counters, theoretical_occupancy_pct: most, occupancy_limiter: limiter } = kernel;
  const percent = (value: number | null): string | null => (value === null ? null : formatPercent(value));
  const share = (100 * kernel.total_us) / totalTimeOf(verdict.value?.kernels ?? []);
  return (
    <Section title="All launches" note={formatCount(kernel.count)}>
      <Facts
        facts={[
          ["Time", `${formatMicroseconds(kernel.total_us)}, ${formatPercent(share)} of all kernels`],
          ["Median, p99", `${formatMicroseconds(kernel.median_us)}, ${formatMicroseconds(kernel.p99_us)}`],
          ["Bound by", kernel.bound],
          ["Tensor cores", percent(counters.tensor_active_pct)],
          ["DRAM, of peak", percent(counters.dram_pct)],
          ["Occupancy", percent(counters.occupancy_pct)],
          ["Fits at most", most !== null && `${formatPercent(most)}${most < 100 ? `, by ${limiter}` : ""}`],
          ["Threads a warp", counters.threads_per_warp?.toFixed(1)],
          ["No counters", kernel.counters_absent],
        ]}
      />
    </Section>
  );
}

function Readings({ details }: { details: SpanDetails }): JSX.Element | null {
  const facts = details.readings.flatMap(({ series: id, mean }): Fact[] => {
    const series = catalog.series.get(id);
    return series && SHOWN_READINGS.includes(series.name) ? [[labelOf(series), formatReading(series, mean)]] : [];
  });
  if (facts.length === 0) return null;
  return (
    <Section title="The device meanwhile" note="by its samples">
      <Facts facts={facts} />
    </Section>
  );
}
