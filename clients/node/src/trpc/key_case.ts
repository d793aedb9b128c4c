// The service writes `fft_size`, and a router's callers `fftSize`.

type CamelName<Name> = Name extends `${infer Head}_${infer Rest}` ? `${Head}${Capitalize<CamelName<Rest>>}` : Name;

export type CamelKeys<Value> = Value extends readonly unknown[]
  ? Value
  : Value extends object
    ? { [Key in keyof Value as CamelName<Key>]: CamelKeys<Value[Key]> }
    : Value;

function renamed(value: unknown, rename: (key: string) => string): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [rename(key), renamed(inner, rename)]));
}

export const camelKeys = <Value>(value: Value) =>
  renamed(value, (key) => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())) as CamelKeys<Value>;

export const snakeKeys = (value: object): unknown =>
  renamed(value, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
