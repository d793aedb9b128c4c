import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { asWords, counted } from "../base/format.ts";
import { formatInstant } from "../base/time_labels.ts";
import type { BreakAction, Breakpoint, DebugState, Hit } from "../debug_messages.ts";
import { Section } from "../parts/section.tsx";
import { viewName } from "../state/focus.ts";
import { show, span } from "../state/viewport.ts";
import { Choice } from "../widgets/card.tsx";
import { Switch } from "./switches.tsx";
import { useCommand } from "./use_command.tsx";

const EXAMPLES = [
  'kernel ~ "gemm" and duration > 5ms',
  "idle > 50ms",
  "loss > 10",
  'line == "train.py:41" and step > 100',
];
const MEANINGS: Readonly<Record<BreakAction, string>> = {
  mark: "Puts a flag on the timeline.",
  save: "Saves the seconds around it as a recording.",
  hold: "Stops the program. A kernel is known only once it has finished, so a rule on one stops it a little after.",
};
const LISTED_HITS = 5;
const LONGEST_VIEW_OF_HIT = 1e9;

export function Breakpoints({ state }: { state: DebugState }): JSX.Element {
  const [send, failure] = useCommand();
  const [rule, setRule] = useState("");
  const [action, setAction] = useState<BreakAction>("hold");

  async function add(event: Event): Promise<void> {
    event.preventDefault();
    if (await send({ type: "add_breakpoint", rule, action })) setRule("");
  }

  const line = ({ id, rule, action, on, hits, waiting_for }: Breakpoint): JSX.Element => (
    <li key={id}>
      <div class="row">
        <Switch
          on={on}
          label={rule}
          isCode
          onSwitch={() => send({ type: "enable_breakpoint", breakpoint: id, on: !on })}
        />
        <button type="button" class="link aside" onClick={() => send({ type: "remove_breakpoint", breakpoint: id })}>
          Remove
        </button>
      </div>
      <p class="muted">
        {asWords(action)}, {counted(hits, "hit")}.{" "}
        {waiting_for.map(({ name, fix }) => `Nothing has given ${name} yet: ${fix}. `)}
      </p>
    </li>
  );

  return (
    <Section title="Breakpoints">
      <ul class="list">{state.breakpoints.map(line)}</ul>
      <form class="stack" onSubmit={add}>
        <input
          class="rule"
          aria-label="Rule"
          list="rule-examples"
          placeholder={EXAMPLES[0]}
          required
          spellcheck={false}
          value={rule}
          onInput={(event) => setRule(event.currentTarget.value)}
        />
        <datalist id="rule-examples">
          {EXAMPLES.map((example) => (
            <option key={example} value={example} />
          ))}
        </datalist>
        <div class="row">
          <Choice
            label="Action"
            options={{ mark: "Mark", save: "Save", hold: "Hold" }}
            value={action}
            onChange={setAction}
          />
          <button type="submit" class="primary aside">
            Add breakpoint
          </button>
        </div>
        {failure}
        <p class="muted">{MEANINGS[action]}</p>
      </form>
      <details>
        <summary>What a rule may name</summary>
        <p class="muted">
          {state.fields.map(({ name, help }) => (
            <code key={name} title={help}>
              {name}{" "}
            </code>
          ))}
        </p>
      </details>
    </Section>
  );
}

export function Hits({ hits }: { hits: readonly Hit[] }): JSX.Element | null {
  if (hits.length === 0) return null;
  return (
    <Section title="Latest hits">
      <ul class="list">{hits.slice(0, LISTED_HITS).map(hitLine)}</ul>
    </Section>
  );
}

function hitLine({ breakpoint, time_ns, summary, recording, failure }: Hit): JSX.Element {
  function visit(): void {
    const half = Math.min(span.peek(), LONGEST_VIEW_OF_HIT) / 2;
    show({ from: time_ns - half, to: time_ns + half });
    viewName.value = "timeline";
  }
  return (
    <li key={`${breakpoint} ${time_ns}`}>
      <button type="button" class="link" onClick={visit}>
        {formatInstant(time_ns, 1e6)}
      </button>{" "}
      {summary} {recording && <code>{recording}</code>} {failure && <span class="critical">{failure}</span>}
    </li>
  );
}
