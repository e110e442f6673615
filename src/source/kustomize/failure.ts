import { posix } from 'node:path';
import { formatPath, isList, type Json, objectAt, type Path, stringAt } from '../../kube/json.ts';
import type { Finding, SourceLocation } from '../../report/finding.ts';
import { sourceOf } from '../document.ts';
import type { Kustomization, KustomizePatch, Plan } from './plan.ts';
import { valuesAt } from './references.ts';
import { withoutSecrets } from './secrets.ts';

const LONGEST_COMPLAINT = 600;
/** Each level of bases adds a failed attempt to read the folder as a file, and then names the folder. */
const DESCENT = /^.*(?:recursed (?:accumulation of|merging from) path|couldn't make target for path) '([^']*)': /s;
/** Dumps of settings and of bytes, and the attempt to read a file as a folder or a folder as a file. */
const NOISE = [
  / with config: `.*?`(?=: )/s,
  / \[[\d ]+\]/g,
  /(?<=invalid utf8 bytes|missing metadata.name).*/s,
  /: no matches for Id .*|: node contents:.*|\s+goroutine \d+ .*/s,
  /accumulation err='accumulating resources from '[^']*': read [^']*: is a directory': /g,
  /': must build at directory: .*/s,
  /accumulating resources: (?:accumulation err=')?/g,
];
/** Whole objects, as Go values or as JSON. Kustomize has made them, so they hold values that no file has in that form. */
const OBJECT_DUMP =
  /(?:map\[(?:string|interface \{\})\]interface \{\}\{|\{\s*"(?:apiVersion|data|kind|metadata)":).*\}/s;
const OBJECT_ID = /\b([A-Z]\w*)\.(?:v\w+|\[noVer])\.(?:[\w.-]+|\[noGrp])\/([\w.:-]+)\.(?:\[noNs]|([\w-]+))/g;
const PATCH_TEXT = /\[patch: ".*"\]/s;

const WRONG_TYPE = /cannot unmarshal (\w+) into Go struct field \w+\.([\w.]+) of type (\S+)/;

/** The commonest mistake, an unquoted `newTag: 1.10`, comes in Go's words and without a line. */
function wrongType(complaint: string, { document }: Kustomization): Finding | undefined {
  const [, actual, goField = '', expected = ''] = WRONG_TYPE.exec(complaint) ?? [];
  // Go also names the structs that a field is embedded in.
  const field = goField.replace(/\b[A-Z]\w*\./g, '');
  const type = actual === 'bool' ? 'boolean' : actual;
  // Go does not name the key of a map, such as a label's.
  const places = [...valuesAt(document.value, field)].flatMap(([path, value]): [Path, Json | undefined][] => [
    [path, value],
    ...Object.entries(objectAt(value) ?? {}).map(([key, member]): [Path, Json | undefined] => [[...path, key], member]),
  ]);
  const [path] = places.find(([, value]) => typeof value === type) ?? [];
  if (!path) return undefined;
  const wanted = expected.startsWith('[]')
    ? 'a list'
    : ({ string: 'text', bool: 'true or false', int64: 'a number' }[expected] ?? 'a map');
  const remedy = type !== 'object' && wanted === 'text' ? 'Put the value in quotes.' : `Write it as ${wanted}.`;
  return {
    rule: 'input.invalid',
    message: `${formatPath(path)} must be ${wanted}.`,
    remedy,
    field: formatPath(path),
    source: sourceOf(document, path),
  };
}

/** Kustomize names the path or the object that a patch misses, but not the patch. */
function placesNamed(complaint: string, { document }: KustomizePatch): SourceLocation[] {
  const { value } = document;
  if (!isList(value)) {
    const isNamed =
      complaint.includes(`for patch ${stringAt(value, 'kind')}.`) &&
      complaint.includes(`/${stringAt(value, 'metadata', 'name')}.`);
    return isNamed ? [sourceOf(document)] : [];
  }
  return value.flatMap((operation, index) =>
    complaint.includes(`: ${stringAt(operation, 'path')}: `) ? sourceOf(document, [index]) : [],
  );
}

const REPEATED = /merging resources from '([^']*)': may not add resource with an already registered id/;

/** The patch or the file that the error is about, if there is just one. */
function placeOf(
  error: string,
  { inputs, patches, patchTexts }: Plan,
  { folder }: Kustomization,
): SourceLocation | undefined {
  const [repeated] = inputs.documents.get(posix.join(folder, REPEATED.exec(error)?.[1] ?? '.')) ?? [];
  if (repeated) return { file: sourceOf(repeated).file };
  const quoted = patchTexts.filter(({ text }) => error.includes(`[patch: ${JSON.stringify(text.trim())}]`));
  const named = patches.flatMap((it) => placesNamed(error, it));
  const places = named.length > 0 ? named : quoted.map(({ document, path }) => sourceOf(document, path));
  return places.length === 1 ? places[0] : undefined;
}

function remedyFor(complaint: string, { inputs }: Plan, top: Kustomization): string {
  if (complaint.includes('already registered id'))
    return 'Remove or rename one of the two, or list its file or base only once.';
  const remedy = 'Correct the patch, the kustomization or the file that it names.';
  // That command would build without the definition's options.
  if (inputs.options) return remedy;
  return `${remedy} To see the whole error: kustomize build --load-restrictor LoadRestrictionsNone ${top.folder}`;
}

function nameInDump(dump: string): string {
  const [kind, name] = [/"kind": ?"(\w+)"/, /"metadata":.*?"name": ?"([\w.:-]+)"/s].map((it) => it.exec(dump)?.[1]);
  return `it cannot write ${[kind ?? 'an object', name].join(' ').trim()} as YAML`;
}

/** Kustomize's error, without the chain of bases that led to it, or the values that it likes to dump. */
export function explainFailure(stderr: string, plan: Plan, top: Kustomization): Finding {
  const error = stderr.slice(Math.max(0, stderr.search(/^Error: /m))).replace(/^Error: /, '');
  const folder = DESCENT.exec(error)?.[1];
  const noise = error.includes('Secret') ? [...NOISE, PATCH_TEXT] : NOISE;
  const complaint = noise
    .reduce((text, pattern) => text.replace(pattern, ''), error.replace(DESCENT, ''))
    .replace(OBJECT_DUMP, nameInDump)
    .replace(/literal sources.*/s, 'each literal must be KEY=VALUE')
    .trim()
    .slice(0, LONGEST_COMPLAINT);
  const shown = plan.inputs.mounts
    .displayIn(withoutSecrets(complaint, plan))
    .replace(OBJECT_ID, (_, kind, name, namespace) => `${kind} ${namespace ? `${namespace}/` : ''}${name}`)
    .replace(/ as YAML$/, ' as YAML; put any key that is a number in quotes')
    .replace(/\s+/g, ' ');
  const blamed = plan.kustomizations.find((kustomization) => kustomization.folder === folder) ?? top;
  const { file, line } = placeOf(error, plan, blamed) ?? { file: sourceOf(blamed.document).file, line: undefined };
  return (
    wrongType(complaint, blamed) ?? {
      rule: 'input.syntax',
      message: `kustomize failed: ${shown.replace(/\.$/, '') || 'it gave no reason'}.`,
      remedy: remedyFor(complaint, plan, top),
      source: { file, line },
    }
  );
}
