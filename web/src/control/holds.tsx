import type { JSX } from "preact";
import { asWords, formatBytes, formatDuration, formatPlain } from "../base/format.ts";
import type { Hold } from "../debug_messages.ts";
import { CallStack } from "../parts/call_stack.tsx";
import { KernelName } from "../parts/kernels.tsx";
import { Copyable, Section } from "../parts/section.tsx";
import { hello } from "../state/session.ts";
import { type Fact, Facts } from "../widgets/card.tsx";
import { useCommand } from "./use_command.tsx";

const LISTED_KERNELS = 6;

/** Stands above every view, so that nobody leaves a program held without knowing. */
export function HoldBanner({ hold }: { hold: Hold }): JSX.Element {
  const [send, failure] = useCommand();
  const { pid, state, hit, before } = hold;
  return (
    <section class="banner warning" aria-label={`Hold of process ${pid}`}>
      <b role="status">{state === "held" ? `Process ${pid} is held` : `Process ${pid} is stopping`}</b>
      <span class="cut grow">
        {before && `before ${before}`} {hit && ["by ", <code key="rule">{hit.rule}</code>]}
      </span>
      {failure}
      <fieldset class="row" disabled={!hello.value?.may_control}>
        <button
          type="button"
          title="Let one launch through"
          disabled={state !== "held"}
          onClick={() => send({ type: "step", pid })}
        >
          Step
        </button>
        <button type="button" class="primary" onClick={() => send({ type: "continue", pid })}>
          Continue
        </button>
      </fieldset>
    </section>
  );
}

export function HoldDetails({ hold }: { hold: Hold }): JSX.Element {
  const memory = hold.memory.map(
    ({ kind, device, bytes, peak_bytes }): Fact => [
      `${asWords(kind)} memory${device === null ? "" : ` ${device}`}`,
      `${formatBytes(bytes)}, at most ${formatBytes(peak_bytes)}`,
    ],
  );
  return (
    <Section title={hold.state === "held" ? "Held" : "Stopping"} note={`process ${hold.pid}`}>
      {hold.hit && <p>{hold.hit.summary}</p>}
      <p class="muted">{hold.note}</p>
      {hold.stack.length > 0 ? <CallStack frames={hold.stack} /> : <p class="muted">{hold.stack_absent}</p>}
      <Facts facts={[...hold.values.map(({ name, value }): Fact => [name, formatPlain(value)]), ...memory]} />
      {hold.kernels.length > 0 && <h3>Recent kernels</h3>}
      <ul class="shares" aria-label="Recent kernels">
        {hold.kernels.slice(0, LISTED_KERNELS).map(({ name, start_ns, duration_ns }) => (
          <li key={`${name} ${start_ns}`}>
            <span class="cut">
              <KernelName name={name} />
            </span>
            <span class="muted">{formatDuration(duration_ns)}</span>
          </li>
        ))}
      </ul>
      {hold.cuda_gdb && (
        <>
          <h3>To step inside the kernel</h3>
          <Copyable text={hold.cuda_gdb} />
        </>
      )}
    </Section>
  );
}
