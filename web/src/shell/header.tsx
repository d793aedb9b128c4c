import type { JSX } from "preact";
import { asWords } from "../base/format.ts";
import { theme, toggleTheme } from "../base/theme.ts";
import { isControlOpen, VIEW_NAMES, type ViewName, viewName } from "../state/focus.ts";
import { connection, ending, hello, isCoarse, isLive } from "../state/session.ts";
import { isFollowing } from "../state/viewport.ts";
import { Choice } from "../widgets/card.tsx";
import { SHOWN_RECORDING } from "../wire/index.ts";
import { dialog } from "./dialogs.tsx";

const SIDES: Readonly<Record<string, string>> = { 0: "A", 1: "B" };

export function Header(): JSX.Element {
  const greeting = hello.value;
  const isOfSignal = greeting?.mode === "signal";
  const open = (which: typeof dialog.value) => (): void => {
    dialog.value = which;
  };
  const toggleControl = (): void => {
    isControlOpen.value = !isControlOpen.value;
  };
  return (
    <header class="top">
      <h1>
        <svg viewBox="0 0 32 32" aria-hidden="true">
          <path d="M2 11h4l4.5 14L16 7l5.5 18L26 11h4" />
        </svg>
        warpglass
      </h1>
      {!isOfSignal && <nav aria-label="Views">{VIEW_NAMES.map(tab)}</nav>}
      <span class="cut grow subject" title={greeting?.title}>
        {greeting?.mode === "run" ? greeting.title.replace(/(?<=^| )\/\S*\//g, "") : greeting?.title}
      </span>
      {(greeting?.recordings.length ?? 0) > 1 && viewName.value !== "compare" && (
        <Choice label="Recording" options={SIDES} value={`${SHOWN_RECORDING}`} onChange={showRecording} />
      )}
      <Status />
      {greeting?.has_debug && (
        <button
          type="button"
          aria-pressed={isControlOpen.value}
          title="Attach, breakpoints and probes (C)"
          onClick={toggleControl}
        >
          Control
        </button>
      )}
      {greeting?.read_only_token && (
        <button type="button" onClick={open("share")}>
          Share
        </button>
      )}
      <button
        type="button"
        class="icon"
        aria-label={theme.value.dark ? "Light theme" : "Dark theme"}
        title="Light or dark (T)"
        onClick={toggleTheme}
      >
        <i class="half-moon" />
      </button>
      {!isOfSignal && (
        <button type="button" class="icon" aria-label="Keys" title="Keys (?)" onClick={open("keys")}>
          ?
        </button>
      )}
    </header>
  );
}

/** Times and ids of one recording mean nothing in the other, so only the view is kept. */
function showRecording(place: string): void {
  location.assign(`?recording=${place}#${viewName.value}`);
}

function tab(name: ViewName, place: number): JSX.Element {
  const show = (): void => {
    viewName.value = name;
  };
  return (
    <button
      key={name}
      type="button"
      aria-current={name === viewName.value ? "page" : undefined}
      title={`Key ${place + 1}`}
      onClick={show}
    >
      {asWords(name)}
    </button>
  );
}

function statusOf(): readonly [word: string, tone: string, meaning?: string] {
  const { state } = connection.value;
  if (state === "refused") return ["Refused", "critical"];
  if (state === "connecting") return ["Connecting", "muted"];
  if (ending.value) return ["Ended", "muted"];
  if (state !== "open") return ["Reconnecting", "warning", "What is missed will be filled in"];
  if (!isLive.value) return ["File", "muted"];
  if (isCoarse.value)
    return ["Live, coarse", "warning", "The link is too slow for every sample, so summaries are sent"];
  return isFollowing.value ? ["Live", "good"] : ["Paused", "muted", "Only the view is paused. Recording goes on"];
}

function Status(): JSX.Element {
  const [word, tone, meaning] = statusOf();
  return (
    <output class={`badge status ${tone}`} aria-label="Status" title={meaning}>
      {word}
    </output>
  );
}
