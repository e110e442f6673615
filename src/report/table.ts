/** Rows of cells as lines of plain text. Amounts stand to the right. */
export function alignColumns(rows: readonly (readonly string[])[], isAmount: (column: number) => boolean): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, cells) => Math.max(most, cells[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string =>
    isAmount(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((cells) => cells.map(pad).join('  ').trimEnd());
}
