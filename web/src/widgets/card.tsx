import type { ComponentChildren, JSX } from "preact";

export interface CardProps {
  readonly title: string;
  /** The unit, or how the data came about. */
  readonly note?: ComponentChildren;
  /** At the right of the title: a legend or controls. */
  readonly aside?: ComponentChildren;
  /** Of the twelve columns of a `.cards` grid. */
  readonly span?: 4 | 5 | 6 | 7 | 8 | 12;
  readonly children?: ComponentChildren;
}

export function Card({ title, note, aside, span = 12, children }: CardProps): JSX.Element {
  return (
    <section class={`card span-${span}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {note && <span class="muted">{note}</span>}
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

/** Stands where data would, and says why there is none and how to get it. */
export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export type Fact = readonly [name: string, value: ComponentChildren];

/** Names beside values. A fact whose value is null, undefined or false is left out. */
export function Facts({ facts }: { facts: readonly Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value !== null && value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Swatch({ colour }: { colour: string }): JSX.Element {
  return <i class="swatch" style={{ background: colour }} />;
}

/** A bar that is `share` full. */
export function Meter({ share, colour }: { share: number; colour?: string }): JSX.Element {
  const width = `${Math.max(0, Math.min(100, share * 100 || 0))}%`;
  return (
    <span class="meter">
      <i style={{ width, background: colour }} />
    </span>
  );
}

interface ChoiceProps<Key extends string> {
  readonly label: string;
  readonly options: Readonly<Record<Key, string>>;
  readonly value: Key;
  readonly onChange: (value: Key) => void;
}

/** A row of buttons, one of them pressed. */
export function Choice<Key extends string>({ label, options, value, onChange }: ChoiceProps<Key>): JSX.Element {
  return (
    <fieldset class="choice" aria-label={label}>
      {(Object.keys(options) as Key[]).map((key) => (
        <button key={key} type="button" aria-pressed={key === value} onClick={() => onChange(key)}>
          {options[key]}
        </button>
      ))}
    </fieldset>
  );
}
