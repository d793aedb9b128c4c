import type { JSX } from "preact";
import { devices } from "../../data/devices.ts";
import { NoDevice } from "../../parts/absences.tsx";
import { hello } from "../../state/session.ts";
import { TimeBar } from "../../time/time_bar.tsx";
import { Card } from "../../widgets/card.tsx";
import { DeviceCard } from "./device_card.tsx";
import { Sources } from "./sources.tsx";
import { Verdict } from "./verdict.tsx";

export function Overview(): JSX.Element {
  // A machine is watched for its devices, and a program for its verdict.
  const isOfMachine = hello.value?.mode === "machine";
  return (
    <>
      <TimeBar />
      <div class="cards scrolls">
        {!isOfMachine && <Verdict />}
        {devices.value.map((device) => (
          <DeviceCard key={device.id} device={device} />
        ))}
        {devices.value.length === 0 && (
          <Card title="Devices">
            <NoDevice />
          </Card>
        )}
        {isOfMachine && <Verdict />}
        <Sources />
      </div>
    </>
  );
}
