const LARGE = 100_000;

let characters = 0;
let listener: (() => void) | undefined;

/** Calls back once, when this process has been given more YAML than a usual app holds. */
export function onLargeInput(callback: () => void): void {
  listener = callback;
}

export function countInput(text: string): void {
  characters += text.length;
  if (characters <= LARGE) return;
  listener?.();
  listener = undefined;
}
