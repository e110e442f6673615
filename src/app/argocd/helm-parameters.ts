import type { Finding } from '../../report/finding.ts';
import { sourceOf } from '../../source/document.ts';
import { parseEmbedded } from '../../source/embedded.ts';
import type { HelmOptions } from '../../source/helm/options.ts';
import type { PlacedParameter } from './parameters.ts';

const SKIPS = { crds: 'skipCrds', tests: 'skipTests', 'schema-validation': 'skipSchemaValidation' } as const;

export const HELM_SKIPS: readonly string[] = [...Object.keys(SKIPS), 'missing-values-files'];

/** What the plugin's `helm-*` parameters say, if there are any. */
export function helmOptionsFrom(all: readonly PlacedParameter[]): { helm?: HelmOptions; findings: Finding[] } {
  if (!all.some(({ name }) => name.startsWith('helm-'))) return { findings: [] };
  const named = (name: string): PlacedParameter[] => all.filter((it) => it.name === `helm-${name}`);
  const skipped = named('skip').flatMap(({ array }) => array ?? []);
  const optional = skipped.includes('missing-values-files');
  const files = named('values-files').flatMap(({ array, document }) =>
    (array ?? []).map((file, at) => ({ file, optional, named: sourceOf(document, ['array', at]) })),
  );
  const inline = named('values').map(({ string, document }) => parseEmbedded(string ?? '', document, ['string']));
  const parameters = [...named('parameters'), ...named('string-parameters')].flatMap(({ name: kind, map, document }) =>
    Object.entries(map ?? {}).map(([name, value]) => {
      const place = sourceOf(document, ['map', name]);
      return { name, value, isString: kind !== 'helm-parameters', written: place.line ? place : undefined };
    }),
  );
  const fileParameters = named('file-parameters').flatMap(({ map, document }) =>
    Object.entries(map ?? {}).map(([name, file]) => ({
      name,
      value: { file, named: sourceOf(document, ['map', name]) },
    })),
  );
  const helm = {
    values: [...files, ...inline.flatMap(({ documents }) => documents.map((document) => ({ document })))],
    parameters: [...parameters, ...fileParameters],
    releaseName: named('release-name').at(-1)?.string || undefined,
    ...Object.fromEntries(Object.entries(SKIPS).map(([word, option]) => [option, skipped.includes(word)])),
  };
  return { helm, findings: inline.flatMap(({ findings }) => findings) };
}
