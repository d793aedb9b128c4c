import type { JSX } from "preact";
import { debug, hello, isLive } from "../state/session.ts";
import { Empty } from "../widgets/card.tsx";
import { Breakpoints, Hits } from "./breakpoints.tsx";
import { HoldDetails } from "./holds.tsx";
import { Launch } from "./launch.tsx";
import { Programs, Sources } from "./switches.tsx";

export function ControlPanel(): JSX.Element {
  const state = debug.value;
  const mayControl = hello.value?.may_control ?? false;
  return (
    <aside class="panel" aria-label="Control">
      {!isLive.value && <Empty title="The run is over" />}
      {isLive.value && !mayControl && (
        <p class="section muted">This link is read-only, so nothing here can be changed.</p>
      )}
      {isLive.value && state && (
        <>
          {state.holds.map((hold) => (
            <HoldDetails key={hold.pid} hold={hold} />
          ))}
          <fieldset disabled={!mayControl}>
            <Programs programs={state.programs} />
            <Breakpoints state={state} />
          </fieldset>
          <Hits hits={state.hits} />
          <fieldset disabled={!mayControl}>
            <Launch probe={state.probe} />
            <Sources sources={state.sources} />
          </fieldset>
        </>
      )}
    </aside>
  );
}
