import type { ComponentChildren, JSX } from "preact";
import { formatDuration } from "../base/format.ts";
import { lengthOf } from "../base/scale.ts";
import { devices, shownDevice, titleOf } from "../data/devices.ts";
import { chosenDevice, selection } from "../state/focus.ts";
import { isLive } from "../state/session.ts";
import { follow, isFollowing, pause, showAll, span, zoom } from "../state/viewport.ts";
import { AbridgedNotice } from "./abridged_notice.tsx";
import { Minimap } from "./minimap.tsx";

/** Stands above every view that shows the time axis. */
export function TimeBar({ children }: { children?: ComponentChildren }): JSX.Element {
  return (
    <>
      <div class="time-bar" role="toolbar" aria-label="Time axis">
        {isLive.value && <FollowButton />}
        <div class="zoom">
          <button type="button" aria-label="Zoom out" title="Zoom out (S)" onClick={() => zoom(2, null)}>
            −
          </button>
          <SpanLabel />
          <button type="button" aria-label="Zoom in" title="Zoom in (W)" onClick={() => zoom(0.5, null)}>
            +
          </button>
        </div>
        <button type="button" title="Show the whole run (0)" onClick={showAll}>
          All
        </button>
        <Minimap />
        <SelectionChip />
        {children}
      </div>
      <AbridgedNotice />
    </>
  );
}

const SpanLabel = (): JSX.Element => <span title="The length of the view">{formatDuration(span.value)}</span>;

function FollowButton(): JSX.Element {
  const follows = isFollowing.value;
  return (
    <button
      type="button"
      class={`follow ${follows ? "" : "primary"}`}
      title="Space"
      onClick={() => (follows ? pause() : follow())}
    >
      {follows ? "Pause" : "Follow"}
    </button>
  );
}

function SelectionChip(): JSX.Element | null {
  if (!selection.value) return null;
  const clear = (): void => {
    selection.value = null;
  };
  return (
    <button type="button" class="chip" title="Clear the selection (Esc)" onClick={clear}>
      {formatDuration(lengthOf(selection.value))} selected ×
    </button>
  );
}

export function DeviceChoice(): JSX.Element | null {
  if (devices.value.length < 2) return null;
  return (
    <select
      aria-label="Device"
      value={shownDevice.value?.id}
      onChange={(event) => {
        chosenDevice.value = Number(event.currentTarget.value);
      }}
    >
      {devices.value.map((device) => (
        <option key={device.id} value={device.id}>
          {titleOf(device)}: {device.name}
        </option>
      ))}
    </select>
  );
}
