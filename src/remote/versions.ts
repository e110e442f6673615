import { coerce, parse, type SemVer, satisfies } from 'semver';

/** Helm also takes `1.2` and `v1` for versions. */
function parseVersion(text: string): SemVer | null {
  if (!/^v?\d+(?:\.\d+){0,2}(?:[-+][\w.+-]+)?$/.test(text)) return null;
  return parse(text, { loose: true }) ?? coerce(text, { includePrerelease: true });
}

export function isVersion(text: string): boolean {
  return parseVersion(text) !== null;
}

/** Whether a constraint names one version for good. `1.2` is a range, as it is for Helm. */
export function isExact(constraint: string | undefined): boolean {
  return /^=?\s*v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(constraint?.trim() ?? '');
}

/** One alternative of a range, as Helm and Flux read it. Beyond npm's, it has commas and `!=`. */
function meets(version: SemVer, alternative: string): boolean {
  const terms = alternative.replaceAll(',', ' ').replaceAll('=>', '>=').replaceAll('=<', '<=');
  const excluded = [...terms.matchAll(/!=\s*(\S+)/g)].map(([, it]) => it ?? '');
  // A prerelease anywhere in the range lets all prereleases in, as in >=1.0.0-0.
  const options = { loose: true, includePrerelease: /[\dxX*]-\w/.test(terms) };
  const range = terms
    .replace(/!=\s*\S+/g, '')
    .replace(/([xX*])-\w+/g, '$1')
    .replace(/(?<![\w.-])(v?\d+\.\d+)-(?=\w)/g, '$1.0-');
  return satisfies(version, range, options) && !excluded.some((it) => satisfies(version, it, options));
}

/** The version that is spelt as the constraint is, or else the newest that meets it. */
export function chooseVersion(versions: readonly string[], constraint = ''): string | undefined {
  if (versions.includes(constraint)) return constraint;
  const alternatives = constraint.split('||');
  let newest: { text: string; version: SemVer } | undefined;
  for (const text of versions) {
    const version = parseVersion(text);
    if (!version || (newest && version.compare(newest.version) <= 0)) continue;
    if (alternatives.some((it) => meets(version, it))) newest = { text, version };
  }
  return newest?.text;
}
