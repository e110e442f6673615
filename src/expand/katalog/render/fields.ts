import { CONTROL_FIELDS, ENTRY_SCHEMAS } from '../../../api/katalog/resources.ts';
import { isList, isObject, type Json, type JsonObject, type Path, setMember, valueAt } from '../../../kube/json.ts';
import { subDocument, withValue } from '../../../source/document.ts';
import { keepText } from '../../../source/keep-text.ts';
import { isMap, isNil, isSlice, textOf, toJson, type Value } from '../../../template/values.ts';
import type { ResourceEntry } from '../model.ts';
import { isTemplate, keyOf, type Part, partAt, partsIn } from '../part.ts';
import { attempt, PlacedFailure, type TemplateScope } from './scope.ts';
import { isCollection, type Shape, shapeAt, shapeOf } from './shapes.ts';
import { typedValue } from './typed.ts';

/** Renders the templates in a part, and collects their failures rather than stop at the first. */
export interface Rendering {
  readonly scope: TemplateScope;
  readonly failures: PlacedFailure[];
}

function caught<T>({ failures }: Rendering, work: () => T, fallback: T): T {
  const result = attempt(work);
  if (!(result instanceof PlacedFailure)) return result;
  failures.push(result);
  return fallback;
}

function mapped(part: Part, render: (child: Part) => Json | undefined): Json {
  if (isList(part.value))
    return partsIn(part)
      .map(render)
      .filter((item) => item !== undefined);
  const members: Record<string, Json | undefined> = {};
  for (const child of partsIn(part)) setMember(members, keyOf(child), render(child));
  return members;
}

/** With every scalar as text, like the rest of a Katalog. */
function asText(value: Value): Json | undefined {
  if (isSlice(value)) return value.map((item) => asText(item) ?? '');
  if (!isMap(value)) return isNil(value) ? undefined : textOf(value);
  const members: Record<string, Json | undefined> = {};
  for (const [key, member] of value) setMember(members, key, asText(member));
  return members;
}

/** A template gives text, or a whole list or map where `shape` takes no text. */
export function renderText(rendering: Rendering, part: Part, shape: Shape = []): Json | undefined {
  const { value } = part;
  const { scope } = rendering;
  scope.spend(1);
  if (isObject(value) || isList(value)) {
    const rendered = mapped(part, (child) => renderText(rendering, child, shapeAt(shape, child.path.at(-1) ?? '')));
    // In a list of maps, an item may give several.
    return isList(rendered) && isCollection(shapeAt(shape, 0)) ? rendered.flat() : rendered;
  }
  if (!isTemplate(value)) return value;
  if (!isCollection(shape)) return caught(rendering, () => scope.text(part), '');
  return caught(rendering, () => asText(typedValue(scope, part)), '') || undefined;
}

function masked(value: Json | undefined): Json {
  if (isList(value)) return value.map(masked);
  if (!isObject(value)) return isTemplate(value) || (value ?? null);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, masked(member)]));
}

const skeletons = new WeakMap<Part, Json>();

/** A `custom` entry with its literals typed. A template is some text where Kubernetes demands text, and else `true`. */
function skeletonOf(entry: Part): Json {
  const written = subDocument(entry.document, entry.path);
  const skeleton = skeletons.get(entry) ?? keepText(withValue(written, masked(written.value))).value;
  skeletons.set(entry, skeleton);
  return skeleton;
}

function renderTyped(rendering: Rendering, part: Part, skeleton: Json | undefined): Json | undefined {
  const { value, path } = part;
  const { scope } = rendering;
  scope.spend(1);
  if (isObject(value) || isList(value)) {
    return mapped(part, (child) => renderTyped(rendering, child, valueAt(skeleton, ...child.path.slice(path.length))));
  }
  if (!isTemplate(value)) return skeleton;
  const typed = caught(
    rendering,
    () => (typeof skeleton === 'string' ? scope.text(part) : typedValue(scope, part)),
    '',
  );
  return typed === undefined ? undefined : toJson(typed);
}

function renderNamespaces(rendering: Rendering, list: Part): string[] {
  const values = (isTemplate(list.value) ? [list] : partsIn(list)).map((item) =>
    caught(rendering, () => rendering.scope.value(item), ''),
  );
  return [...new Set(values.flatMap((value) => (isSlice(value) ? value : [value])).map(textOf))].filter(Boolean);
}

/** The fields of an entry, without those that control whether it is rendered. */
export function renderEntry(rendering: Rendering, { part, list }: ResourceEntry): JsonObject {
  const fields: Record<string, Json | undefined> = {};
  for (const field of partsIn(part)) {
    const key = keyOf(field);
    if (Object.hasOwn(CONTROL_FIELDS, key) || key === (list === 'custom' ? 'status' : 'autoscale')) continue;
    if (list === 'custom' && !['apiVersion', 'kind', 'metadata'].includes(key)) {
      setMember(fields, key, renderTyped(rendering, field, valueAt(skeletonOf(part), key)));
    } else {
      setMember(
        fields,
        key,
        key === 'toNamespaces'
          ? renderNamespaces(rendering, field)
          : renderText(rendering, field, shapeAt(shapeOf(ENTRY_SCHEMAS[list]), key)),
      );
    }
  }
  return fields;
}

/** The deepest part on the way to `path` that is there. A pair in a list stands for the member of a map. */
export function nearestPart(part: Part, [step, ...rest]: Path): Part {
  if (step === undefined) return part;
  const pair = isList(part.value) && partsIn(part).find(({ value }) => valueAt(value, 'key') === step);
  const child = pair ? partAt(pair, 'value') : partAt(part, step);
  return child.value === undefined ? part : nearestPart(child, rest);
}
