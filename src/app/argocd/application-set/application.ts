import {
  isList,
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  type Path,
  setMember,
  stringAt,
  valueAt,
} from '../../../kube/json.ts';
import { isDnsSubdomain } from '../../../kube/names.ts';
import type { KubeObject } from '../../../kube/object.ts';
import { quoteValue } from '../../../report/wording.ts';
import type { Manifest, Position } from '../../../source/document.ts';
import { parseYaml } from '../../../source/yaml/parse.ts';
import { invalid, type Parameters, type SetContext } from './context.ts';
import { fill, mapTexts } from './templates.ts';

const TEMPLATE = ['spec', 'template'];
const PATCH = ['spec', 'templatePatch'];

/** Go cannot tell these from a field that is not set. */
function isUnset(value: Json | undefined): boolean {
  return !value || (isList(value) && value.length === 0);
}

/** A generator's template over the set's. */
function override(base: JsonObject, over: JsonObject): JsonObject {
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const under = objectAt(base, key);
    // To Go, valuesObject is one run of bytes.
    if (isObject(value) && under && key !== 'valuesObject') setMember(merged, key, override(under, value));
    else if (!isUnset(value) || !Object.hasOwn(base, key)) setMember(merged, key, value);
  }
  return merged;
}

/** A strategic merge. No list of an Application's `spec` has a merge key, so each is replaced. */
function patched(base: JsonObject, { $patch: directive, ...patch }: JsonObject): JsonObject {
  if (directive === 'delete') return {};
  const merged = directive === 'replace' ? {} : { ...base };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else setMember(merged, key, isObject(value) ? patched(objectAt(merged, key) ?? {}, value) : value);
  }
  return merged;
}

function patchFor(parameters: Parameters, context: SetContext): JsonObject {
  const text = fill(context.spec.templatePatch ?? '', PATCH, parameters, context);
  const { documents, findings } = parseYaml(text, { file: '', budget: context.budget, lastKeyWins: true });
  const [fault, patch] = [findings[0], documents[0]?.value ?? {}];
  if (!fault && isObject(patch)) return patch;
  throw invalid(context, PATCH, {
    message: `Once it is filled in, templatePatch is not a map in YAML.${fault ? ` Line ${fault.source?.line}: ${fault.message}` : ''}`,
    remedy: 'Check its indentation, and what {{- and -}} trim.',
    related: parameters.source(),
  });
}

function nameRemedy(name: string, { spec }: SetContext): string {
  if (/\{\{-?\s*\./.test(name) && !spec.goTemplate)
    return 'Set spec.goTemplate to true, or write parameters without the dot.';
  if (/\{\{|<no value>/.test(name)) return 'Use a parameter that the generator gives.';
  return 'Use lower-case letters, digits, "-" and ".", as a parameter such as basenameNormalized has.';
}

/** `generator` is where the generator is, whose own `template` wins over the set's. */
export function applicationFrom(parameters: Parameters, generator: Path, context: SetContext): Manifest {
  const { set, spec } = context;
  const own = objectAt(set.value, ...generator, 'template') ?? {};
  const writtenAt = (path: Path): Path =>
    path.length > 0 && !isUnset(valueAt(own, ...path)) ? [...generator, 'template', ...path] : [...TEMPLATE, ...path];
  const template = override(spec.template, own);
  const filled =
    parameters.values.size > 0
      ? mapTexts(template, (text, path) => fill(text, writtenAt(path), parameters, context))
      : template;
  const patch = patchFor(parameters, context);
  const whole = patched(filled as JsonObject, patch);

  const locate = (path: Path): Position => {
    const isPatched =
      valueAt(patch, ...path) !== undefined &&
      (!isObject(valueAt(patch, ...path)) || valueAt(template, ...path) === undefined);
    const at = isPatched && path.join('.') !== 'spec.project' ? PATCH : writtenAt(path);
    const position = set.locate(at);
    const isFilled = at === PATCH || stringAt(set.value, ...at)?.includes('{{');
    return isFilled ? { source: position.source, key: position.key, related: parameters.source() } : position;
  };
  const name = stringAt(whole, 'metadata', 'name') ?? '';
  if (!isDnsSubdomain(name)) {
    const message = `This gives an Application the name ${quoteValue(name)}, which Kubernetes refuses.`;
    throw invalid(context, writtenAt(['metadata', 'name']), {
      message,
      remedy: nameRemedy(name, context),
      related: parameters.source(),
    });
  }
  const value: KubeObject = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    // Neither a template nor a patch can move an Application out of its set's namespace, nor a patch out of its project.
    metadata: { ...objectAt(whole, 'metadata'), namespace: set.value.metadata.namespace },
    spec: { ...objectAt(whole, 'spec'), project: valueAt(filled, 'spec', 'project') },
  };
  return { value, home: set.home, locate };
}
