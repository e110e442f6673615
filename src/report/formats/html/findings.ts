import { FACETS, STATUSES } from './browser/data.ts';
import type { Section } from './parts.ts';
import type { FindingRow } from './rows.ts';
import { html } from './template.ts';

/** The frame that the page's script fills, a few findings at a time. */
export function findingsSection(rows: readonly FindingRow[]): Section {
  const selects = FACETS.map((facet) => {
    const values = facet === 'status' ? STATUSES : [...new Set(rows.map((row) => row[facet]))].filter(Boolean).sort();
    return html`<select name="${facet}" aria-label="${facet}"><option value="">Any ${facet}</option>
      ${values.map((value) => html`<option value="${value}">${value}</option>`)}</select>`;
  });
  const body = html`<form id="filter" role="search">
    <input name="q" type="search" aria-label="Search" placeholder="Search messages, files and objects (press /)">
    ${selects}<button type="reset">Clear</button></form>
    <p id="count" class="muted" role="status"><noscript>The list needs JavaScript.</noscript></p>
    <ol id="list"></ol><button id="next" type="button" hidden>Show more</button>
    <template id="item"><li tabindex="-1">
    <div class="heading"><span class="pill" data-slot="status"></span><b data-slot="rule"></b><span data-slot="object"></span>
    <span class="muted" data-optional>app <span data-slot="app"></span></span><code class="muted" data-slot="place"></code></div>
    <p data-slot="message"></p>
    <pre data-optional><span class="muted" data-slot="line"></span><span data-slot="source"></span></pre>
    <p><b>Fix:</b> <span data-slot="remedy"></span></p>
    <p class="muted" data-optional>See <code data-slot="related"></code></p>
    <p class="muted" data-optional>Note: <span data-slot="note"></span></p>
    </li></template>`;
  return { id: 'findings', title: 'Findings', body };
}
