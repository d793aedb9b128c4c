import type { JSX } from "preact";
import { DeviceView } from "../../time/device_view.tsx";
import type { Device } from "../../wire/index.ts";
import { Blocks, InUse } from "./allocations.tsx";
import { CopyTable, TransferChart } from "./transfers.tsx";

export const Memory = (): JSX.Element => <DeviceView cards={cardsOf} />;

function cardsOf(device: Device): JSX.Element {
  return (
    <>
      <InUse device={device} />
      <TransferChart device={device} />
      <Blocks device={device} />
      <CopyTable device={device} />
    </>
  );
}
