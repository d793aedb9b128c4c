import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { shareOf } from "../../base/scale.ts";
import { NoDevice } from "../../parts/absences.tsx";
import { isPanelOpen, pickedPlace, selection } from "../../state/focus.ts";
import { cursor, view } from "../../state/viewport.ts";
import { useTimeGestures } from "../../time/gestures.ts";
import { TimeBar } from "../../time/time_bar.tsx";
import { Canvas } from "../../widgets/canvas.tsx";
import { Groups, hasGroups } from "./groups.tsx";
import { noteLayoutChange } from "./outlines.ts";
import { drawOverlay, hasOverlay } from "./overlay.ts";
import { RangePanel, VerdictPanel } from "./report_panels.tsx";
import { Ruler } from "./ruler.tsx";
import { Search } from "./search.tsx";
import { SpanPanel } from "./span_panel.tsx";

export function Timeline(): JSX.Element {
  const gestures = useTimeGestures((tracks) => [tracks.querySelector(".gutter")?.clientWidth ?? 0, 0]);
  if (!hasGroups.value) return <NoDevice />;
  const togglePanel = (): void => {
    isPanelOpen.value = !isPanelOpen.value;
  };
  return (
    <>
      <TimeBar>
        <Search />
        <button type="button" aria-pressed={isPanelOpen.value} title="Show or hide the details" onClick={togglePanel}>
          Details
        </button>
      </TimeBar>
      <div class="timeline">
        <div class="tracks" {...gestures} onScroll={noteLayoutChange}>
          <div class="overlay">
            <div>
              <Overlay />
              <Cursor />
            </div>
          </div>
          <Ruler />
          <Groups />
        </div>
        {isPanelOpen.value && <Panel />}
      </div>
    </>
  );
}

const Overlay = (): JSX.Element | null => (hasOverlay() ? <Canvas draw={drawOverlay} /> : null);

const cursorPercent = computed(() =>
  cursor.value === null ? null : (100 * shareOf(view.value, cursor.value)).toFixed(2),
);

function Cursor(): JSX.Element | null {
  return cursorPercent.value === null ? null : <i class="cursor" style={{ left: `${cursorPercent.value}%` }} />;
}

function Panel(): JSX.Element {
  return (
    <aside class="panel" aria-label="Details">
      {pickedPlace.value ? <SpanPanel /> : selection.value ? <RangePanel /> : <VerdictPanel />}
    </aside>
  );
}
