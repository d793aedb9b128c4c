import type { Token } from "../base/theme.ts";
import type { IDLE_CAUSES } from "../wire/index.ts";

type Cause = (typeof IDLE_CAUSES)[number];

// Grey is for idleness that is nobody's fault.
const CAUSES: Readonly<Record<Cause, readonly [colour: Token, meaning: string]>> = {
  "host-stall": ["red", "The host made no call to the driver"],
  "periodic-stall": ["pink", "One of the recurring slow steps"],
  "launch-overhead": ["orange", "The host went from one launch to the next"],
  "blocking-sync": ["yellow", "The host caught up after waiting for the device"],
  "small-copies": ["green", "The host issued small copies, one after another"],
  "pageable-copy": ["green", "The driver staged a copy of pageable memory"],
  allocator: ["violet", "The host allocated or freed memory"],
  "code-loading": ["violet", "A module was loaded or compiled"],
  dispatch: ["grey", "The device went from one piece of queued work to the next"],
  "no-requests": ["grey", "A server had nothing to do"],
  "start-up": ["grey", "Before the steady steps"],
  pause: ["grey", "Between steady steps"],
  "wind-down": ["grey", "After the steady steps"],
  unexplained: ["grey", "Work was queued and did not start"],
};

export const colourOfCause = (cause: string): Token => CAUSES[cause as Cause]?.[0] ?? "grey";
export const meaningOfCause = (cause: string): string => CAUSES[cause as Cause]?.[1] ?? "";
