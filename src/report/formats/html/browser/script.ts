// Runs in the browser. Text from the report reaches the page only through `textContent`.
import { COLUMNS, FACETS, type Packed, type Row } from './data.ts';

const PAGE_SIZE = 50;
const HASH = '#findings?';
const DAY_MS = 86_400_000;

function find<T extends HTMLElement>(selector: string, within: ParentNode = document): T {
  const element = within.querySelector<T>(selector);
  if (!element) throw new Error(`the page has no ${selector}`);
  return element;
}

const { texts, rows: packed }: Packed = JSON.parse(find('#data').textContent);
const rows = packed.map(
  (row) => Object.fromEntries(COLUMNS.map((name, index) => [name, texts[row[index] ?? 0]])) as Row,
);
const form = find<HTMLFormElement>('#filter');
const list = find('#list');
const next = find<HTMLButtonElement>('#next');
const control = (name: string): HTMLInputElement => find(`[name=${name}]`, form);

let searchable: string[] | undefined;
let matches: readonly Row[] = [];

function itemFor(row: Row): HTMLElement {
  const item = find('li', document.importNode(find<HTMLTemplateElement>('#item').content, true));
  const values = { ...row, place: [row.file, row.line].filter(Boolean).join(':'), source: row.excerpt };
  for (const [name, text] of Object.entries(values)) {
    const slot = item.querySelector(`[data-slot=${name}]`);
    if (slot && text) slot.textContent = text;
    else if (slot) (slot.closest('[data-optional]') ?? slot).remove();
  }
  item.className = row.status;
  return item;
}

function showMore(): HTMLElement | undefined {
  const items = matches.slice(list.childElementCount, list.childElementCount + PAGE_SIZE).map(itemFor);
  list.append(...items);
  next.hidden = list.childElementCount >= matches.length;
  return items[0];
}

function applyFilter(): void {
  const facets = FACETS.map((name) => [name, control(name).value] as const).filter(([, value]) => value);
  const words = control('q').value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) searchable ??= rows.map((row) => Object.values(row).join(' ').toLowerCase());
  matches = rows.filter(
    (row, index) =>
      facets.every(([name, value]) => row[name] === value) &&
      words.every((word) => searchable?.[index]?.includes(word)),
  );
  find('#count').textContent =
    `${matches.length.toLocaleString('en-US')} of ${rows.length.toLocaleString('en-US')} findings`;
  list.replaceChildren();
  showMore();
}

function followAddress(): void {
  if (!location.hash.startsWith(HASH)) return;
  const wanted = new URLSearchParams(location.hash.slice(HASH.length));
  for (const name of [...FACETS, 'q']) control(name).value = wanted.get(name) ?? '';
  applyFilter();
  find('#findings').focus({ preventScroll: true });
  find('#findings').scrollIntoView();
}

/** The address holds the filter, so that it can be passed on. */
function onInput(): void {
  const chosen = [...FACETS, 'q'].map((name) => [name, control(name).value]).filter(([, value]) => value);
  history.replaceState(null, '', HASH + new URLSearchParams(chosen));
  applyFilter();
}

form.addEventListener('input', onInput);
form.addEventListener('reset', () => setTimeout(onInput));
form.addEventListener('submit', (event) => event.preventDefault());
next.addEventListener('click', () => showMore()?.focus());
addEventListener('hashchange', followAddress);
addEventListener('click', ({ target }) => {
  // A link to the address that the page already has would do nothing.
  if (target instanceof Element && target.closest('a')?.hash === location.hash) followAddress();
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  control('q').focus();
});

for (const button of document.querySelectorAll('.more')) {
  button.addEventListener('click', () => {
    const rest = find('[hidden]', button.previousElementSibling ?? document);
    rest.hidden = false;
    rest.tabIndex = -1;
    rest.focus({ preventScroll: true });
    button.remove();
  });
}

for (const time of document.querySelectorAll('time')) {
  const days = Math.ceil((Date.parse(time.dateTime) - Date.now()) / DAY_MS);
  if (days > 365) continue;
  time.textContent = days > 0 ? new Intl.RelativeTimeFormat('en').format(days, 'day') : 'ended';
  time.className = days <= 14 ? 'pill warning' : 'muted';
}

applyFilter();
followAddress();
