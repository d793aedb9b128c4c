import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { whyAbsent } from "../data/devices.ts";
import { selection, selectionReport } from "../state/focus.ts";
import { health, hello, isLive, verdict } from "../state/session.ts";
import { Empty } from "../widgets/card.tsx";
import type { Device } from "../wire/index.ts";

export function NoDevice(): JSX.Element {
  if (!isLive.value)
    return <Empty title="No device">The recording has no work on a GPU, and no readings of one.</Empty>;
  const reasons = [...(health.value?.failures ?? []), ...(health.value?.notices ?? [])];
  return (
    <Empty title="No device yet">
      A device shows here once it has readings, or a traced program uses it.
      {reasons.map(({ message, fix }) => (
        <p key={message}>{[message, fix].filter(Boolean).join(": ")}</p>
      ))}
      <pre>warpglass doctor</pre>
    </Empty>
  );
}

export function NotMeasured(props: { device: Device; name: string; kind: "counters" | "sensors" }): JSX.Element {
  return <Empty title="Not measured">{whyAbsent(props.device, props.name, props.kind)}</Empty>;
}

/** On a watched machine that nothing uses, a verdict would only say that its GPUs are idle. */
export const isMachineUnused = computed(
  () =>
    hello.value?.mode === "machine" &&
    !verdict.value?.kernels.length &&
    !health.value?.devices.some(({ processes }) => processes.length > 0),
);

export function NoProgram(): JSX.Element {
  return (
    <Empty title="No program is traced">
      Start one so that this server sees it, or launch a probe kernel from Control.
      <pre>{'eval "$(warpglass env)"\npython train.py'}</pre>
    </Empty>
  );
}

/** For a part of the report that has no rows: "kernels", "copies". */
export function NoRows({ of }: { of: string }): JSX.Element {
  if (selection.value && selectionReport.value) return <Empty title={`No ${of} in the selection`} />;
  if (hello.value?.mode === "machine" && !verdict.value?.kernels.length) return <NoProgram />;
  return <Empty title={isLive.value ? `No ${of} yet` : `The recording has no ${of}`} />;
}

/** What the totals of a view are of. */
export function scopeNote(): string {
  if (selection.value && typeof selectionReport.value !== "string") {
    return selectionReport.value ? "within the selection" : "adding up the selection…";
  }
  return isLive.value ? "so far" : "over the whole run";
}
