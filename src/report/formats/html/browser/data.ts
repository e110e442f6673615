/** Why a finding is listed, worst first. */
export const STATUSES = ['error', 'warning', 'info', 'waived', 'baseline'] as const;
export type Status = (typeof STATUSES)[number];

/** What the page's script knows of a finding, in the order that it is packed in. Each is text, and may be empty. */
export const COLUMNS = [
  'status',
  'rule',
  'app',
  'namespace',
  'object',
  'message',
  'remedy',
  'note',
  'file',
  'line',
  'excerpt',
  'related',
] as const;
export type Row = Readonly<Record<(typeof COLUMNS)[number], string>>;

/** Each text stands once, as most of them repeat. A row is a position in `texts` for each column. */
export interface Packed {
  readonly texts: readonly string[];
  readonly rows: readonly (readonly number[])[];
}

export const FACETS = ['status', 'rule', 'app', 'namespace'] as const;

/** `q` is words to search for. */
export type Filter = Readonly<Record<(typeof FACETS)[number] | 'q', string>>;
