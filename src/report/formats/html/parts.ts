import type { Filter } from './browser/data.ts';
import { type Html, html } from './template.ts';

const ROWS_AT_FIRST = 12;

export function number(count: number): string {
  return count.toLocaleString('en-US');
}

/** A link that shows just these findings. */
export function linkTo(filter: Partial<Filter>, content: Html | string): Html {
  return html`<a href="#findings?${new URLSearchParams(filter).toString()}">${content}</a>`;
}

export function showAll(total: number, shown: number): Html | false {
  return total > shown && html`<button type="button" class="more">Show all ${number(total)}</button>`;
}

/** A heading that starts with `#` is that of a column of numbers. */
export function table(headings: readonly (Html | string)[], rows: readonly Html[]): Html {
  const cell = (it: Html | string): Html =>
    typeof it === 'string' && it.startsWith('#')
      ? html`<th scope="col" class="n">${it.slice(1)}</th>`
      : html`<th scope="col">${it}</th>`;
  return html`<div class="card scroll"><table>
    <thead><tr>${headings.map(cell)}</tr></thead>
    <tbody>${rows.slice(0, ROWS_AT_FIRST)}</tbody><tbody hidden>${rows.slice(ROWS_AT_FIRST)}</tbody>
    </table></div>${showAll(rows.length, ROWS_AT_FIRST)}`;
}

export interface Section {
  readonly id: string;
  readonly title: string;
  readonly lead?: Html | string;
  readonly body: Html;
}
