// The browser's half of warpglass.dash.LiveChart. It uses the React that Dash has loaded.

import type { Parameters } from "./connection.ts";
import { Viewer } from "./viewer.ts";

declare const React: {
  createElement(tag: string, props: object): unknown;
  useEffect(effect: () => (() => void) | undefined, dependencies: readonly unknown[]): void;
  useRef<Value>(first: Value): { current: Value };
};

interface Props {
  readonly id?: string | Readonly<Record<string, unknown>>;
  readonly className?: string;
  readonly style?: object;
  /** "{host}" in it stands for the name under which the browser found the app. */
  readonly socket: string;
  readonly theme?: string;
  readonly indicators?: readonly string[];
  readonly last?: number;
}

// As Dash writes the ids of its own components.
function elementId(id: Props["id"]): string | undefined {
  return typeof id === "object" ? JSON.stringify(id, Object.keys(id).sort()) : id;
}

function LiveChart({ id, className, style, socket, theme, indicators, last }: Props): unknown {
  const host = React.useRef<HTMLElement | null>(null);
  const viewer = React.useRef<Viewer | null>(null);
  const look: Parameters = { theme: theme ?? "dark", indicators: (indicators ?? []).join() };
  const view: Parameters = { last: String(last ?? 0) };

  // These come first, so that they find no viewer on mounting.
  React.useEffect(() => void viewer.current?.change(look), [look.theme, look.indicators]);
  React.useEffect(() => void viewer.current?.startFrom(last ?? 0), [last]);
  React.useEffect(() => {
    if (!host.current) return;
    const address = new URL(socket.replace("{host}", location.hostname), location.href);
    const opened = new Viewer(host.current, address, { ...look, ...view });
    viewer.current = opened;
    return () => opened.close();
  }, [socket]);

  return React.createElement("div", { id: elementId(id), className, ref: host, style: { height: 450, ...style } });
}

Object.assign(window, { warpglass: { LiveChart } });
