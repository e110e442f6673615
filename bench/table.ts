function bounded(value: number, bound: number, text: string): string {
  if (value <= bound) return text;
  process.exitCode = 1;
  return `${text} (over ${bound})`;
}

export const row = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
export const seconds = (milliseconds: number): string =>
  `${(milliseconds / 1000).toFixed(milliseconds < 1000 ? 3 : 2)} s`;
export const ratio = (value: number, bound = Infinity): string => bounded(value, bound, `${value.toFixed(2)}x`);
export const memory = (megabytes: number, bound = Infinity): string =>
  bounded(megabytes, bound, `${Math.round(megabytes)} MB`);
