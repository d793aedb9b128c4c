import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { asWords } from "../base/format.ts";
import type { Probe } from "../debug_messages.ts";
import { Section } from "../parts/section.tsx";
import { viewName } from "../state/focus.ts";
import { follow } from "../state/viewport.ts";
import { useCommand } from "./use_command.tsx";

const TONES = { running: "muted", done: "good", failed: "critical" } as const;
const LISTED_LAUNCHES = 3;

export function Launch({ probe }: { probe: Probe }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <Section title="Probe kernels">
      {isOpen ? (
        <LaunchForm probe={probe} />
      ) : (
        <button type="button" onClick={() => setOpen(true)}>
          Launch a probe kernel…
        </button>
      )}
      <ul class="list" aria-label="Launches">
        {probe.launches.slice(0, LISTED_LAUNCHES).map(({ pid, kernel, state, message }) => (
          <li key={pid}>
            <span class={`badge ${TONES[state]}`}>{asWords(state)}</span> {kernel} <span class="muted">{message}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function LaunchForm({ probe: { devices, kernels } }: { probe: Probe }): JSX.Element {
  const [send, failure] = useCommand();
  const [chosen, choose] = useState("");
  // Looking for devices loads their drivers, so it waits until someone wants to launch.
  useEffect(() => void send({ type: "find_devices" }), []);
  const kernel = kernels.find((one) => one.kernel === chosen) ?? kernels[0];
  if (!devices || !kernel) return failure ?? <p class="muted">Looking for devices…</p>;
  if (devices.length === 0) return <p class="muted">There is no CUDA or OpenCL device to launch on.</p>;

  async function launch(event: JSX.TargetedEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const request = {
      device: String(form.get("device")),
      kernel: String(form.get("kernel")),
      size: Number(form.get("size")),
    };
    if (!(await send({ type: "launch", ...request }))) return;
    viewName.value = "timeline";
    follow();
  }

  return (
    <form class="stack" onSubmit={launch}>
      <select name="device" aria-label="Device to launch on">
        {devices.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
      <select
        name="kernel"
        aria-label="Kernel"
        value={kernel.kernel}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {kernels.map(({ kernel, title }) => (
          <option key={kernel} value={kernel}>
            {title}
          </option>
        ))}
      </select>
      <div class="row">
        <input
          key={kernel.kernel}
          name="size"
          aria-label="Size"
          type="number"
          min={1}
          max={kernel.largest_size}
          defaultValue={kernel.usual_size}
          required
        />
        <span class="muted grow">{kernel.unit}</span>
        <button type="submit" class="primary">
          Launch
        </button>
      </div>
      {failure}
    </form>
  );
}
