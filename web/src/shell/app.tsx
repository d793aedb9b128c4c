import { effect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { HoldBanner } from "../control/holds.tsx";
import { ControlPanel } from "../control/index.tsx";
import { isAnyHeld } from "../control/reactions.ts";
import { isControlOpen, isPanelOpen, type ViewName, viewName } from "../state/focus.ts";
import { connection, debug, ending, hello, messageOf, session, trouble } from "../state/session.ts";
import { cursor } from "../state/viewport.ts";
import { Compare } from "../views/compare/index.tsx";
import { Compute } from "../views/compute/index.tsx";
import { Memory } from "../views/memory/index.tsx";
import { Overview } from "../views/overview/index.tsx";
import { SignalView } from "../views/signal/index.tsx";
import { Tensor } from "../views/tensor/index.tsx";
import { Timeline } from "../views/timeline/index.tsx";
import { Training } from "../views/training/index.tsx";
import { Empty } from "../widgets/card.tsx";
import { hideTooltip } from "../widgets/tooltip.tsx";
import { Dialogs } from "./dialogs.tsx";
import { Header } from "./header.tsx";

const VIEWS: Readonly<Record<ViewName, () => JSX.Element>> = {
  overview: Overview,
  timeline: Timeline,
  compute: Compute,
  tensor: Tensor,
  training: Training,
  memory: Memory,
  compare: Compare,
};

const WIDTH_FOR_TWO_PANELS = 1700;

effect(() => {
  if (isControlOpen.value && innerWidth < WIDTH_FOR_TWO_PANELS) isPanelOpen.value = false;
});
effect(() => {
  if (hello.value) document.title = `${isAnyHeld.value ? "Held: " : ""}${hello.value.title} - warpglass`;
});

export function App(): JSX.Element {
  return (
    <>
      <Header />
      <Banners />
      <div class="body">
        <main>
          <View key={`${session.value} ${viewName.value}`} />
        </main>
        {isControlOpen.value && hello.value?.has_debug && <ControlPanel />}
      </div>
      <Dialogs />
    </>
  );
}

/** A view that is left by a key never sees the pointer leave. */
function forgetPointer(): void {
  cursor.value = null;
  hideTooltip();
}

function View(): JSX.Element {
  const [failure] = useErrorBoundary(reportError);
  useEffect(() => forgetPointer, []);
  const link = connection.value;
  if (link.state === "refused") {
    return (
      <Empty title="warpglass refused this page">
        <p>{link.why}</p>
        Open the address that it printed when it started, with its token.
      </Empty>
    );
  }
  if (failure) return <Empty title="This view failed">{messageOf(failure)}</Empty>;
  if (!hello.value) return <Empty title="Connecting…" />;
  const Shown = hello.value.mode === "signal" ? SignalView : VIEWS[viewName.value];
  return <Shown />;
}

function Banners(): JSX.Element {
  const dismiss = (): void => {
    trouble.value = null;
  };
  const recording = ending.value?.recording;
  return (
    <>
      {isAnyHeld.value && debug.value?.holds.map((hold) => <HoldBanner key={hold.pid} hold={hold} />)}
      {ending.value && (
        <div class="banner" role="status">
          <b>The run is over.</b>
          <span>
            {connection.value.state === "closed" && "The page keeps only what it had loaded. "}
            {recording && ["To explore all of it later: ", <code key="command">warpglass serve {recording}</code>]}
          </span>
        </div>
      )}
      {trouble.value && (
        <div class="banner critical" role="alert">
          <span class="grow">{trouble.value}</span>
          <button type="button" onClick={dismiss}>
            Dismiss
          </button>
        </div>
      )}
    </>
  );
}
