import { formatPath, valueAt, withValueAt } from '../../src/kube/json.ts';
import { preparedKind } from '../../src/kube/schema/prepared.ts';

function* pathsIn(value, path = []) {
  if (path.length > 0) yield path;
  if (typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value))
    yield* pathsIn(member, [...path, Array.isArray(value) ? Number(key) : key]);
}

const TEXTS = [
  '',
  'Not valid!',
  'other',
  'a.b',
  'a/b',
  '/a',
  '../a',
  '*',
  '7',
  '0%',
  '150%',
  'x'.repeat(64),
  'x'.repeat(254),
];
const NUMBERS = [-1, 0, 1, 1.5, 101, 70_000, 2 ** 31, '7'];

/** The values that the objects have for each field name, and the fields that they have in each type of struct. */
function stockOf(objects) {
  const [values, fields] = [new Map(), new Map()];
  const add = (stock, key, item) => stock.set(key, (stock.get(key) ?? new Map()).set(JSON.stringify(item), item));
  for (const object of objects) {
    for (const path of pathsIn(object)) {
      const value = valueAt(object, ...path);
      if (typeof value !== 'object')
        add(
          values,
          path.findLast((step) => typeof step === 'string'),
          value,
        );
      if (JSON.stringify(value).length < 200)
        add(fields, structAt(object, path.slice(0, -1))?.name, [path.at(-1), value]);
    }
  }
  return { values, fields };
}

function structAt({ apiVersion, kind }, path) {
  const { structs } = preparedKind(apiVersion, kind);
  return structs[path.reduce((type, step) => type?.list ?? type?.map ?? structs[type]?.fields[step], 0)];
}

function replacementsFor(value, peers) {
  if (Array.isArray(value)) return [[], [...value, value[0]], [...value, null], value.toReversed(), value[0]];
  if (typeof value === 'object') return [{}, [value], { ...value, 'not a key': Object.values(value)[0] ?? 'a' }];
  if (typeof value === 'boolean') return [!value, String(value)];
  return [...(typeof value === 'number' ? NUMBERS : [...TEXTS, value.toUpperCase(), ` ${value}`]), ...peers];
}

const BLANKS = { boolean: [true, false], string: ['', 'Not valid!'], int32: [-1, 0, 1], int64: [-1, 0, 1] };

/** Fields that the struct lacks: as other objects have them, and else blank. */
function additionsTo(map, struct, stock) {
  if (!struct) return [];
  const blanks = Object.entries(struct.fields).flatMap(([key, type]) =>
    (typeof type === 'number' ? [{}] : (BLANKS[type] ?? [])).map((value) => [key, value]),
  );
  return [...(stock.fields.get(struct.name)?.values() ?? []), ...blanks].filter(([key]) => !(key in map));
}

function* changesOf(object, stock) {
  for (const path of [[], ...pathsIn(object)]) {
    const value = valueAt(object, ...path);
    for (const [key, added] of additionsTo(value, structAt(object, path), stock)) yield [[...path, key], added];
    const peers = [...(stock.values.get(path.findLast((step) => typeof step === 'string'))?.values() ?? [])].slice(
      0,
      16,
    );
    for (const replacement of path.length > 0 ? [undefined, null, ...replacementsFor(value, peers)] : [])
      yield [path, replacement];
  }
}

/** The server sets these itself, or loading refuses an object without them before any rule sees it. */
const UNTOUCHED = /^(?:apiVersion|kind|status|metadata$|metadata\.(?!labels|annotations|finalizers|ownerReferences))/;

/** Each object with one value changed, removed or added. `make` builds it, as there are tens of thousands. */
export function mutantsOf(objects) {
  const stock = stockOf(objects);
  return objects.flatMap((object) =>
    [...changesOf(object, stock)]
      .filter(([path]) => !UNTOUCHED.test(formatPath(path)))
      .map(([path, value]) => ({
        label: `${object.kind}/${object.metadata.name} ${formatPath(path)} = ${JSON.stringify(value)?.slice(0, 100)}`,
        make: () => JSON.parse(JSON.stringify(withValueAt(object, path, value))),
      })),
  );
}
