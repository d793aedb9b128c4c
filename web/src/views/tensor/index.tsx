import type { JSX } from "preact";
import { NotMeasured } from "../../parts/absences.tsx";
import { DeviceView } from "../../time/device_view.tsx";
import { PipeRate } from "../../time/pipe_rate.tsx";
import { TimeChart } from "../../time/time_chart.tsx";
import { deviceTrace } from "../../time/traces.ts";
import type { Device } from "../../wire/index.ts";
import { MatrixKernels } from "./matrix_table.tsx";
import { Pipes } from "./pipes.tsx";

const HEIGHT = 104;

export const Tensor = (): JSX.Element => <DeviceView cards={cardsOf} />;

function cardsOf(device: Device): JSX.Element {
  return (
    <>
      <TimeChart
        title="Tensor activity"
        span={6}
        height={HEIGHT}
        y={{ unit: "%" }}
        traces={deviceTrace(device, "tensor_active_pct", "Tensor cores active", "violet", { filled: true })}
        absent={<NotMeasured device={device} name="tensor_active_pct" kind="counters" />}
      />
      <PipeRate device={device} pipe="tensor" span={6} height={HEIGHT} />
      <Pipes device={device} />
      <MatrixKernels />
    </>
  );
}
