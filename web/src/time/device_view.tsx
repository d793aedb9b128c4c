import type { ComponentChildren, JSX } from "preact";
import { shownDevice } from "../data/devices.ts";
import { NoDevice } from "../parts/absences.tsx";
import type { Device } from "../wire/index.ts";
import { DeviceChoice, TimeBar } from "./time_bar.tsx";

/** The frame of a view that shows one device in cards. */
export function DeviceView({ cards }: { cards: (device: Device) => ComponentChildren }): JSX.Element {
  const device = shownDevice.value;
  if (!device) return <NoDevice />;
  return (
    <>
      <TimeBar>
        <DeviceChoice />
      </TimeBar>
      <div class="cards scrolls">{cards(device)}</div>
    </>
  );
}
