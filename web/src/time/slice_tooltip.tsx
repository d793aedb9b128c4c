import type { ComponentChildren } from "preact";
import { counted, formatDuration } from "../base/format.ts";
import type { Slice } from "../data/lanes.ts";
import { CallStack } from "../parts/call_stack.tsx";
import { catalog } from "../state/session.ts";

const LONGEST_TOOLTIP = 200;

export function describeSlice(slice: Slice | undefined): ComponentChildren {
  if (!slice) return null;
  const length = formatDuration(slice.to - slice.from);
  return (
    <>
      <strong>{slice.label.slice(0, LONGEST_TOOLTIP)}</strong>
      {slice.merged > 1 && `and others: ${counted(slice.merged, "span")} within ${length}`}
      {slice.merged === 1 && `under ${length}`}
      {slice.merged === 0 && slice.to > slice.from && `${slice.stack ? "sampled for " : ""}${length}`}
      {slice.failed && <span class="critical"> failed</span>}
      {slice.stack ? <CallStack frames={catalog.frames(slice.stack)} /> : null}
    </>
  );
}
