// What the user has singled out: a view, a device, a range, a span or a search.

import { batch, computed, effect, signal } from "@preact/signals";
import { lengthOf, type Range } from "../base/scale.ts";
import type { Span, SpanDetails } from "../wire/index.ts";
import { type Finding, type Report, rangeOf } from "./documents.ts";
import { complain, feed, messageOf, verdict } from "./session.ts";
import { pause, showAround, span as shownSpan, view } from "./viewport.ts";

export const VIEW_NAMES = ["overview", "timeline", "compute", "tensor", "training", "memory", "compare"] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

export const viewName = signal<ViewName>("overview");
/** Of the views that show one device. 0 leaves the choice to them. */
export const chosenDevice = signal(0);
export const selection = signal<Range | null>(null);
/** The evidence of the finding that was last followed. */
export const evidence = signal<{ readonly range: Range; readonly label: string } | null>(null);
export const searchText = signal("");
export const isPanelOpen = signal(innerWidth >= 1000);
export const isControlOpen = signal(false);

export interface SpanPlace {
  readonly track: number;
  readonly at: number;
  readonly slack?: number;
  readonly name?: number;
}

export const pickedPlace = signal<SpanPlace | null>(null);
export const picked = signal<SpanDetails | null>(null);

export const rangeOfSpan = (span: Span): Range => ({ from: span.start_ns, to: span.start_ns + span.duration_ns });

export function pick(place: SpanPlace | null): void {
  batch(() => {
    pickedPlace.value = place;
    if (!place) return;
    isPanelOpen.value = true;
    pause();
  });
}

/** Picks a span, and moves the view only as far as it takes to see it. */
export function visit(span: Span): void {
  const range = rangeOfSpan(span);
  const length = Math.max(1, span.duration_ns);
  const isTiny = length < shownSpan.peek() / 150;
  const isOutside = range.from < view.peek().from || range.to > view.peek().to;
  if (isTiny) showAround(range, 15);
  else if (isOutside) showAround(range, Math.max(0.1, (shownSpan.peek() / length - 1) / 2));
  pick({ track: span.track, at: span.start_ns + Math.floor(span.duration_ns / 2), name: span.name });
  viewName.value = "timeline";
}

const LONGEST_SEARCH = 1000;

/** The start of the view, less any warm-up within it. */
function typicalStart(): number {
  const steady = (verdict.peek()?.steady?.from_us ?? 0) * 1000;
  return steady < view.peek().to ? Math.max(steady, view.peek().from) : view.peek().from;
}

/** Visits the first launch of a kernel from a time on, or else the last before. */
export async function visitKernel(name: string, from = typicalStart()): Promise<void> {
  const ask = { text: name.slice(0, LONGEST_SEARCH), from: Math.floor(from), limit: 50 };
  try {
    for (const backward of [false, true]) {
      const { spans } = await feed.ask("search", { ...ask, backward });
      const launch = spans.find((span) => span.kind === "kernel" && feed.catalog.text(span.name) === name);
      if (launch) return visit(launch);
    }
  } catch (error) {
    complain(error);
  }
}

export function showEvidence(finding: Finding): void {
  const range = finding.example && rangeOf(finding.example);
  batch(() => {
    viewName.value = "timeline";
    selection.value = pickedPlace.value = null;
    evidence.value = range && { range, label: finding.cause };
    if (range) showAround(range, finding.kernel ? 4 : 1.2);
  });
  if (finding.kernel) void visitKernel(finding.kernel, range ? range.from - 1 : undefined);
}

export function clearFocus(): void {
  batch(() => {
    selection.value = pickedPlace.value = evidence.value = null;
    searchText.value = "";
  });
}

effect(() => {
  const place = pickedPlace.value;
  if (!place) {
    picked.value = null;
    return;
  }
  const settle = (details: SpanDetails | null): void => {
    if (pickedPlace.peek() === place) picked.value = details;
  };
  feed.ask("span", place).then(settle, (error) => {
    settle(null);
    complain(error);
  });
});

/** Null while it is being made, and a text when it cannot be. */
export const selectionReport = signal<Report | string | null>(null);
/** What tables and totals are of. */
export const focusedReport = computed(() =>
  typeof selectionReport.value === "object" && selectionReport.value ? selectionReport.value : verdict.value,
);

const SETTLING_MS = 150;

effect(() => {
  const range = selection.value;
  selectionReport.value = null;
  if (!range || lengthOf(range) < 1) return;
  const settle = (result: Report | string): void => {
    if (selection.peek() === range) selectionReport.value = result;
  };
  const timer = setTimeout(() => {
    feed.ask("report", { from: Math.floor(range.from), to: Math.ceil(range.to) }).then(
      ({ report }) => settle(report as unknown as Report),
      (error) => settle(messageOf(error)),
    );
  }, SETTLING_MS);
  return () => clearTimeout(timer);
});
