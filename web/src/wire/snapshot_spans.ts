// `span` and `search`, over the rows that a snapshot has.

import type { Catalog } from "./catalog.ts";
import { FeedError } from "./feed.ts";
import { placesIn, touching } from "./snapshot_rows.ts";
import { type Found, type Requests, type Rows, SPAN_KINDS, type Span, type SpanDetails } from "./types.ts";

const NEAR_SAMPLE_NS = 50e6;
const MOST_LISTED = 100;

type LinkedSpan = Span & { readonly link: number };

const endOf = (span: Span) => span.start_ns + span.duration_ns;
const distance = (time: number, span: Span) => Math.max(span.start_ns - time, time - endOf(span), 0);
const isWork = ({ kind }: Span) => kind === "kernel" || kind === "copy" || kind === "set";
const isScope = ({ kind }: Span) => kind === "range" || kind === "op" || kind === "frame";

export class SnapshotSpans {
  private readonly spans: LinkedSpan[];

  constructor(
    private readonly parts: readonly Rows[],
    private readonly catalog: Catalog,
  ) {
    const all = parts.flatMap((rows) =>
      rows.spans.flatMap((block) =>
        Array.from(block.start, (start_ns, row) => ({
          track: block.track,
          kind: SPAN_KINDS[block.kind[row] ?? 0] ?? "other",
          name: block.name[row] ?? 0,
          start_ns,
          duration_ns: block.duration[row] ?? 0,
          bytes: block.bytes[row] ?? 0,
          status: block.status[row] ?? 0,
          link: block.details?.link[row] ?? 0,
          shape: block.details?.shape[row] ?? 0,
          stack: block.details?.stack[row] ?? 0,
          inputs: block.details?.inputs[row] ?? 0,
          graph: block.details?.graph[row] ?? 0,
        })),
      ),
    );
    this.spans = all.sort((a, b) => a.start_ns - b.start_ns || b.duration_ns - a.duration_ns);
  }

  details({ track, at, slack = 0, name }: Requests["span"]["ask"]): SpanDetails {
    const [span] = this.spans
      .filter((each) => each.track === track && (!name || each.name === name) && distance(at, each) <= slack)
      .sort(
        (a, b) =>
          distance(at, a) - distance(at, b) ||
          Number(b.start_ns === at) - Number(a.start_ns === at) ||
          a.duration_ns - b.duration_ns,
      );
    if (!span) throw new FeedError("failed", "This file has no span there.");
    const linked = span.link === 0 ? [] : this.spans.filter(({ link }) => link === span.link);
    const launch = (isWork(span) && linked.find(({ kind }) => kind === "call")) || null;
    const inner = launch ?? span;
    const holdsInner = (outer: Span) => outer.start_ns <= inner.start_ns && endOf(outer) >= endOf(inner);
    return {
      span,
      launch,
      work: span.kind === "call" ? linked.filter(isWork).slice(0, MOST_LISTED) : [],
      within: this.spans.filter(
        (each) => each.track === inner.track && each !== inner && isScope(each) && holdsInner(each),
      ),
      ...this.stackOf(inner),
      readings: this.readingsIn(span),
    };
  }

  search({ text, from, backward = false, limit = 1 }: Requests["search"]["ask"]): Found {
    const wanted = text.toLowerCase();
    const names = [...this.catalog.names.values()].filter((name) => name.text.toLowerCase().includes(wanted));
    const totals = new Map(names.map(({ id }) => [id, { name: id, count: 0, total_ns: 0 }]));
    const matches = this.spans.filter((span) => {
      const total = totals.get(span.name);
      if (total) Object.assign(total, { count: total.count + 1, total_ns: total.total_ns + span.duration_ns });
      return total;
    });
    const ahead = matches.filter((span) => from === undefined || span.start_ns < from === backward);
    return {
      names: [...totals.values()]
        .filter(({ count }) => count > 0)
        .sort((a, b) => b.total_ns - a.total_ns)
        .slice(0, MOST_LISTED),
      count: matches.length,
      spans: (backward ? ahead.reverse() : ahead).slice(0, limit),
    };
  }

  private stackOf(span: Span): Pick<SpanDetails, "stack" | "stack_offset_ns"> {
    let nearest = { stack: span.stack, stack_offset_ns: 0 };
    let least = span.stack ? 0 : NEAR_SAMPLE_NS;
    for (const block of this.parts.flatMap(({ events }) => events).filter(({ track }) => track === span.track)) {
      block.start.forEach((time, row) => {
        const [stack, away] = [block.stack[row], distance(time, span)];
        if (!stack || away >= least) return;
        least = away;
        nearest = { stack, stack_offset_ns: time < span.start_ns ? -away : away };
      });
    }
    return nearest;
  }

  private readingsIn(span: Span): SpanDetails["readings"] {
    const device = this.catalog.tracks.get(span.track)?.device;
    const blocks = this.parts.flatMap(({ samples }) => samples);
    return blocks
      .filter(({ source }) => device && this.catalog.sources.get(source)?.device === device)
      .flatMap((block) => {
        const places = placesIn(block, touching({ from: span.start_ns, to: Math.max(endOf(span), span.start_ns + 1) }));
        return [...block.values].map(([series, column]) => {
          const values = places.map((row) => column[row] ?? Number.NaN).filter((value) => !Number.isNaN(value));
          return {
            series,
            mean: values.reduce((sum, value) => sum + value, 0) / values.length,
            samples: values.length,
          };
        });
      })
      .filter(({ samples }) => samples > 0);
  }
}
