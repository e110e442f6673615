/** Excerpts are for the terminal; a report that gets stored or posted carries no text from the files. */
export function formatJson(report: object): string {
  return `${JSON.stringify(report, (key, value: unknown) => (key === 'excerpt' ? undefined : value), 2)}\n`;
}
